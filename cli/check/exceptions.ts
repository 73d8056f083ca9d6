import { isOwn } from '../../renderer-core/log/own-frame.ts';
import { scrubText } from '../../renderer-core/log/scrub.ts';
import { parseStack } from '../../renderer-core/platform/stack.ts';
import type { Places } from './places.ts';
import type { ExceptionResult } from './result.ts';

const MAX_KINDS = 10;
const MAX_MESSAGE = 1000;
const MAX_OWN_FRAMES = 3;
const OTHERS = { message: `exceptions of other kinds, beyond the ${MAX_KINDS} listed`, trace: '' };

/** What a page has left uncaught. One that is thrown on every frame is kept once, with a count. */
export class Exceptions {
  private readonly kinds = new Map<string, { message: string; trace: string; count: number }>();

  clear(): void {
    this.kinds.clear();
  }

  add({ name, message, stack: trace = '' }: Error): void {
    const thrown = { message: scrubText([name, message].filter(Boolean).join(': ').slice(0, MAX_MESSAGE)), trace };
    const keyOf = ({ message, trace }: typeof thrown) => message + trace;
    const kind = this.kinds.has(keyOf(thrown)) || this.kinds.size < MAX_KINDS ? thrown : OTHERS;
    this.kinds.set(keyOf(kind), { ...kind, count: (this.kinds.get(keyOf(kind))?.count ?? 0) + 1 });
  }

  /** Each stack keeps the frame that threw, and the nearest of the user's own. */
  results(places: Places): Promise<ExceptionResult[]> {
    return Promise.all(
      [...this.kinds.values()].map(async ({ message, trace, count }) => {
        const frames = await places.resolve(parseStack(trace));
        const shown = new Set([...frames.slice(0, 1), ...frames.filter(isOwn).slice(0, MAX_OWN_FRAMES)]);
        return { message, count, ...places.placeOf(frames), stack: [...shown].map((frame) => places.format(frame)) };
      }),
    );
  }
}
