export type TokenKind = 'comment' | 'directive' | 'keyword' | 'type' | 'builtin' | 'number';

export interface Token {
  text: string;
  kind?: TokenKind;
}

export interface SourceLine {
  text: string;
  /** The number that the compiler gives this line, which `#line` can change. */
  number: number;
  /** Whether it starts inside a block comment. */
  inComment: boolean;
}

export interface Diagnostic {
  severity: 'error' | 'warning';
  line?: number;
  message: string;
}

const PATTERNS: Record<TokenKind, RegExp> = {
  comment: /\/\/.*|\/\*.*?(?:\*\/|$)/,
  directive: /#\s*\w+/,
  keyword:
    /\b(?:attribute|break|case|centroid|const|continue|default|discard|do|else|false|flat|for|highp|if|in|inout|invariant|layout|lowp|mediump|out|precision|return|smooth|struct|switch|true|uniform|varying|while)\b/,
  type: /\b(?:void|bool|u?int|float|[biu]?vec[234]|mat[234](?:x[234])?|[iu]?sampler(?:2D|3D|Cube)\w*)\b/,
  builtin: /\bgl_\w+/,
  number: /(?:\b0x[\da-fA-F]+|(?:\b\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)[uUfF]?/,
};
const KINDS = Object.keys(PATTERNS) as TokenKind[];
const TOKEN = new RegExp(KINDS.map((kind) => `(${PATTERNS[kind].source})`).join('|'), 'g');

/** Past this, a line is minified or generated, and colouring it would only cost time. */
const MAX_COLOURED_LENGTH = 4000;

export function splitLines(source: string): SourceLine[] {
  let inComment = false;
  let next = 1;
  return source.split(/\r\n|\r|\n/).map((text) => {
    const line = { text, number: next++, inComment };
    const renumbered = !inComment && /^\s*#\s*line\s+(\d+)/.exec(text);
    if (renumbered) next = Number(renumbered[1]);
    const comments = (inComment ? `/* ${text}` : text).match(new RegExp(PATTERNS.comment, 'g'));
    const last = comments?.at(-1) ?? '';
    inComment = last.startsWith('/*') && !last.slice(2).endsWith('*/');
    return line;
  });
}

export function tokenise({ text, inComment }: SourceLine): Token[] {
  if (text.length > MAX_COLOURED_LENGTH) return [{ text }];
  const tokens: Token[] = [];
  let position = 0;
  if (inComment) {
    const close = text.indexOf('*/');
    position = close < 0 ? text.length : close + 2;
    tokens.push({ text: text.slice(0, position), kind: 'comment' });
  }
  const offset = position;
  for (const match of text.slice(offset).matchAll(TOKEN)) {
    const start = offset + match.index;
    tokens.push({ text: text.slice(position, start) }, { text: match[0], kind: KINDS[match.indexOf(match[0], 1) - 1] });
    position = start + match[0].length;
  }
  return [...tokens, { text: text.slice(position) }].filter((token) => token.text);
}

/** Reads an info log in ANGLE's form, `ERROR: 0:12: message`, which every browser uses for WebGL. */
export function parseInfoLog(log: string): Diagnostic[] {
  return log
    .split(/[\n\0]/)
    .map((line) => line.trim())
    .filter(Boolean)
    .map((text) => {
      const [, level, line, message = text] = /^(ERROR|WARNING): (?:\d+:(\d+): )?(.*)/.exec(text) ?? [];
      return { severity: level === 'WARNING' ? 'warning' : 'error', line: line ? Number(line) : undefined, message };
    });
}
