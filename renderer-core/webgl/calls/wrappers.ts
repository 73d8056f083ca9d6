// biome-ignore-all lint/complexity/noArguments: overloads depend on the argument count, and rest arrays are garbage

import { boundary } from '../../platform/stack.ts';
import type { Native } from '../../platform/values.ts';
import { extensionOf } from '../recover/extension-calls.ts';
import { useMethod } from '../recover/extension-use.ts';
import type { Call } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { contextOf } from '../track/context-stamp.ts';
import { isLoseExtension } from '../track/extensions.ts';
import { returnList, takeList } from './argument-lists.ts';
import { dispatch } from './dispatch.ts';
import { deadExtensionUse } from './hooks.ts';
import { callFor } from './table.ts';
import { wrapAtTier } from './tiers.ts';

/** The context that a call on this object belongs to, if it is one that we watch. */
export type Finder = (receiver: object, call: Call) => Context | null | undefined;

export function contextOfExtension(receiver: object, call: Call): Context | undefined {
  const extension = extensionOf(receiver);
  if (!extension) return;
  const { context, shadow, name } = extension;
  if (contextOf(context.raw) !== context) return;
  // The loss extension outlives a loss. Where the browser has disconnected it, the page may not know that there was one.
  if (
    isLoseExtension(name) &&
    (receiver === context.loseExtension || context.mode === 'protect' || shadow === context.shadow)
  )
    return context;
  if (shadow === context.shadow) useMethod(extension, call);
  // Using it may have handed the context over.
  if (shadow === context.shadow) return context;
  if (context.phase !== 'lost') deadExtensionUse.notify(context, name, call);
}

/** Makes the wrapper of any method of a context or an extension, at the tier that the call table gives it. */
export function wrapCall(method: string, native: Native, find: Finder): Native {
  const call = callFor(method);
  function general(this: object): unknown {
    boundary.entry = wrapper;
    const context = find(this, call);
    if (!context) return Reflect.apply(native, this, arguments);
    const args = takeList(arguments.length);
    for (let index = 0; index < arguments.length; index++) args[index] = arguments[index];
    try {
      return dispatch(context, call, args);
    } finally {
      returnList(args);
    }
  }
  // An extension's object is not stamped with its context, which the faster tiers go by.
  const wrapper = method === call.core ? wrapAtTier(native, general, call) : general;
  return wrapper;
}
