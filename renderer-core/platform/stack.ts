import type { Stack } from '../log/events.ts';
import { scrubUrl } from '../log/scrub.ts';

const MAX_REMEMBERED = 2000;
const FRAME = /^\s*(?:at (?:async )?(?:(.*?) \()?|(.*?)@)(\S+?):(\d+):(\d+)\)?$/;

/** Equal stacks mostly share one array, which saves parsing and memory. */
const parsed = new Map<string, Stack>();

/** `entry` is the patched function that the page last called. A stack is the `depth` frames outside it. */
export const boundary: { entry?: (...args: never[]) => unknown; depth: number } = { depth: 10 };

export function parseStack(text: string): Stack {
  let stack = parsed.get(text);
  if (!stack) {
    stack = [];
    for (const row of text.split('\n')) {
      const [, name, otherName, url, line, column] = FRAME.exec(row) ?? [];
      if (url && stack.length < boundary.depth) {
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
  const limit = Error.stackTraceLimit;
  // `Reflect.set` does not throw if the page has frozen `Error`.
  const raised = limit < boundary.depth && Reflect.set(Error, 'stackTraceLimit', boundary.depth);
  Error.captureStackTrace?.(holder, boundary.entry);
  if (raised) Error.stackTraceLimit = limit;
  return parseStack(`${holder.stack}`);
}

/** A key for telling stacks apart. */
export const placeOf = (stack: Stack = []): string => stack.map(({ line, column }) => `${line}:${column}`).join();
