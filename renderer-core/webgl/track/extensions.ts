import { shadowState } from '../../lifecycle/gpu.ts';
import type { Holder } from '../../lifecycle/hooks.ts';
import type { Condition } from '../gl/formats.ts';
import type { Context } from './context.ts';

/** An extension that the page enabled. It keeps `handle`; calls on it go to the driver's methods. */
export interface Extension {
  readonly context: Context;
  readonly name: string;
  readonly handle: object;
  /** The context's shadow when it was enabled. The page's object is dead once that has gone. */
  readonly shadow: Holder;
  readonly modelled: boolean;
  /** Extensions that the browser enabled along with it. */
  readonly implied: string[];
  /** The page has called a method of it that does something. */
  called: boolean;
  /** The present GPU lacks it. */
  absent: boolean;
}

/** What to look out for in the page's calls, while it has such extensions. */
export interface ExtensionWatch {
  /** The constants that only these extensions give a meaning to. */
  readonly enums: Map<number, Extension>;
  /** The extensions that the page has, by asking or by implication, and that the present GPU lacks. */
  readonly absent: string[];
  /** Some of those change what a draw does, so no draw may take the fast path. */
  readonly draws: boolean;
}

class Extensions {
  /** By name, in lower case. */
  readonly enabled = new Map<string, Extension>();
  watch: ExtensionWatch | null = null;
  /** Caches, emptied when an extension comes or goes. */
  readonly conditions = new Map<string, boolean>();
  constants: Set<number> | null = null;
}

export const extensionsOf = shadowState((_: Context) => new Extensions());

/** Whether the page has enabled an extension whose name matches, and the present GPU has it. */
export function hasExtension(context: Context, condition: Condition): boolean {
  if (typeof condition === 'boolean') return condition;
  const { conditions, enabled } = extensionsOf(context);
  let met = conditions.get(condition);
  if (met === undefined) {
    met = [...enabled.values()].some(({ name, absent }) => !absent && RegExp(condition, 'i').test(name));
    conditions.set(condition, met);
  }
  return met;
}

export const isLoseExtension = (name: string): boolean => /lose_context/i.test(name);

/** The name under which WebGL 2, or our call table, has an extension's method. */
export const coreName = (method: string): string =>
  method === 'getQueryObjectEXT' ? 'getQueryParameter' : method.replace(/(ANGLE|EXT|OES|OVR|WEBGL)$/, '');
