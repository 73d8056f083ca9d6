import { labelOf } from '../../renderer-core/log/select.ts';
import type { Context } from '../../renderer-core/log/session.ts';

/** The contexts of one session that have the same label. */
interface Namesakes {
  count: number;
  lastNumber: number;
}

const namesakes = new WeakMap<Context, { number: number; all: Namesakes }>();

/** Returns a function to call with a context of one session whenever it gets a label. */
export function createContextNumbering(): (context: Context) => void {
  const byLabel = new Map<string, Namesakes>();
  return (context) => {
    const all = byLabel.get(labelOf(context)) ?? { count: 0, lastNumber: 0 };
    const before = namesakes.get(context)?.all;
    if (before === all) return;
    if (before) before.count--;
    all.count++;
    byLabel.set(labelOf(context), all);
    namesakes.set(context, { number: ++all.lastNumber, all });
  };
}

/** The same for a context and its counterpart in the next load of the page, whose id differs. */
export const contextKey = (context: Context): string => `${labelOf(context)} (${namesakes.get(context)?.number ?? 1})`;

/** Its label, with a number where other contexts share that. */
export const contextName = (context: Context): string =>
  (namesakes.get(context)?.all.count ?? 1) > 1 ? contextKey(context) : labelOf(context);
