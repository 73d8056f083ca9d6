import { COMMENTS } from './languages.ts';

export interface Problem {
  severity: 'error' | 'warning';
  /** As the compiler counts, which `#line` can change. */
  line?: number;
  column?: number;
  message: string;
}

const FORMS = [
  // ANGLE, which every browser uses for WebGL: `ERROR: 0:12: message`.
  /^(?<level>ERROR|WARNING): (?:\d+:(?<line>\d+): )?(?<message>.*)/,
  // Chromium's WGSL compiler: `:12:5 error: message`.
  /^\S*?:?(?<line>\d+):(?<column>\d+):? (?<level>error|warning): (?<message>.*)/,
];

/** A line in no known form is an error without a place, unless it is the excerpt under a WGSL message. */
export function parseCompilerLog(log: string): Problem[] {
  const problems: Problem[] = [];
  for (const text of log.split(/[\n\0]/).flatMap((line) => line.trim() || [])) {
    const parts = FORMS.map((form) => form.exec(text)?.groups).find(Boolean);
    if (!parts && problems.at(-1)?.column) continue;
    problems.push({
      severity: parts?.level.toLowerCase() === 'warning' ? 'warning' : 'error',
      line: parts?.line ? Number(parts.line) : undefined,
      column: parts?.column ? Number(parts.column) : undefined,
      message: parts?.message ?? text,
    });
  }
  return problems;
}

/** The number that the compiler gives each line of the source. */
export function compilerLineNumbers(source: string): number[] {
  let next = 1;
  const code = source.replace(COMMENTS, (comment) => comment.replace(/.+/g, ' '));
  return code.split('\n').map((text) => {
    const number = next;
    next = Number(/^\s*#\s*line\s+(\d+)/.exec(text)?.[1] ?? number + 1);
    return number;
  });
}

/** What to underline in the problem's line: the word at its column, or the one that it quotes, or else all of it. */
export function spanIn(text: string, { column, message }: Problem): [from: number, to: number] {
  if (column && column <= text.length) {
    return [column - 1, column - 1 + (/^\w+/.exec(text.slice(column - 1))?.[0].length ?? 1)];
  }
  const quoted = /^'(\w+)'/.exec(message)?.[1];
  const word = quoted && [...text.matchAll(/\w+/g)].find(([each]) => each === quoted);
  return word ? [word.index, word.index + word[0].length] : [text.length - text.trimStart().length, text.length];
}
