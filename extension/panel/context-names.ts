import { labelOf } from '../../renderer-core/log/select.ts';
import type { Context } from '../../renderer-core/log/session.ts';

/** A context's number among those of its session that have the same label, and how many those are. */
const namesakes = new WeakMap<Context, { number: number; all: { count: number } }>();

/** Returns a function to call with each context of one session, once its label is known. */
export function createContextNumbering(): (context: Context) => void {
  const byLabel = new Map<string, { count: number }>();
  return (context) => {
    if (namesakes.has(context)) return;
    const all = byLabel.get(labelOf(context)) ?? { count: 0 };
    byLabel.set(labelOf(context), all);
    namesakes.set(context, { number: ++all.count, all });
  };
}

/** The same for a context and its counterpart in the next load of the page, whose id differs. */
export const contextKey = (context: Context): string => `${labelOf(context)} (${namesakes.get(context)?.number ?? 1})`;

/** Its label, with a number where other contexts share that. */
export const contextName = (context: Context): string =>
  (namesakes.get(context)?.all.count ?? 1) > 1 ? contextKey(context) : labelOf(context);
