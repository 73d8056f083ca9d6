/** Markdown in which text from a page can only be text: no link, image, HTML, mention or structure. */
import { scrubText } from './scrub.ts';

const MAX_INLINE = 500;
/** Control characters, line separators and the marks that reorder text. */
const INVISIBLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu;

const oneLine = (text: string) => scrubText(text).replace(INVISIBLE, ' ').trim();

function fenceFor(text: string, least: number): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  return '`'.repeat(Math.max(least, longestRun + 1));
}

/** A code span, where GitHub makes no links or mentions. Not safe in a table cell, which a `|` would end. */
export function quote(text: string): string {
  const line = oneLine(text) || ' ';
  const shown = line.length > MAX_INLINE ? `${line.slice(0, MAX_INLINE)}…` : line;
  const fence = fenceFor(shown, 1);
  const padding = fence.length > 1 ? ' ' : '';
  return fence + padding + shown + padding + fence;
}

export function codeBlock(lines: string[]): string {
  const text = lines.map((line) => oneLine(line).slice(0, MAX_INLINE)).join('\n');
  const fence = fenceFor(text, 3);
  return `${fence}text\n${text}\n${fence}`;
}

export function bullets(items: (string | false | undefined)[]): string {
  return items.flatMap((item) => (item ? [`- ${item}`] : [])).join('\n');
}
