import type { Stack } from '../log/events.ts';
import { scrubUrl } from '../log/scrub.ts';

const MAX_FRAMES = 10;
const MAX_REMEMBERED = 2000;
const FRAME = /^\s*(?:at (?:async )?(?:(.*?) \()?|(.*?)@)(\S+?):(\d+):(\d+)\)?$/;

/** Equal stacks share one array, so it can serve as the key of a creation site. */
const parsed = new Map<string, Stack>();

/** The patched function that the page last called. Frames from it inwards are ours. */
export const boundary: { entry?: (...args: never[]) => unknown } = {};

export function parseStack(text: string): Stack {
  let stack = parsed.get(text);
  if (!stack) {
    stack = [];
    for (const row of text.split('\n')) {
      const [, name, otherName, url, line, column] = FRAME.exec(row) ?? [];
      if (url && stack.length < MAX_FRAMES) {
        stack.push({ name: name ?? otherName ?? '', url: scrubUrl(url), line: +line, column: +column });
      }
    }
    if (parsed.size >= MAX_REMEMBERED) parsed.clear();
    parsed.set(text, stack);
  }
  return stack;
}

/** Where the page called us from. Read at once, because an unread trace keeps its frames' objects alive. */
export function callerStack(): Stack {
  const holder = { stack: '' };
  Error.captureStackTrace?.(holder, boundary.entry);
  return parseStack(`${holder.stack}`);
}

/** A key for telling stacks apart. */
export const placeOf = (stack: Stack = []): string => stack.map(({ line, column }) => `${line}:${column}`).join();
