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
export type Finder = (receiver: object) => Context | null | undefined;

function contextOfExtension(receiver: object, call: Call): Context | undefined {
  const extension = extensionOf(receiver);
  if (!extension) return;
  const { context, shadow, name } = extension;
  if (contextOf(context.raw) !== context) return;
  // The loss extension outlives a loss. Where the browser has disconnected it, the page may not know that there was one.
  if (
    !call.tier &&
    isLoseExtension(name) &&
    (receiver === context.loseExtension || context.mode === 'protect' || shadow === context.shadow)
  )
    return context;
  if (shadow === context.shadow) useMethod(extension, call);
  // Using it may have handed the context over.
  if (shadow === context.shadow) return context;
  if (context.phase !== 'lost') deadExtensionUse.notify(context, name, call);
}

/** Makes the wrapper of a context's method, at the tier that the call table gives it. */
export function wrapCall(method: string, native: Native, find: Finder, entry?: Native): Native {
  const call = callFor(method);
  function general(this: object): unknown {
    boundary.entry = entry ?? wrapper;
    const context = find(this);
    if (!context) return Reflect.apply(native, this, arguments);
    const args = takeList(arguments.length);
    for (let index = 0; index < arguments.length; index++) args[index] = arguments[index];
    try {
      return dispatch(context, call, args);
    } finally {
      returnList(args);
    }
  }
  const wrapper = wrapAtTier(native, general, call);
  return wrapper;
}

/** The same for an extension's method. It is called as if it were the context's, which the tiers go by. */
export function wrapExtensionCall(method: string, native: Native): Native {
  const call = callFor(method);
  function onDriver(this: object): unknown {
    return Reflect.apply((contextOf(this) as Context).gl[method], undefined, arguments);
  }
  function wrapper(this: object): unknown {
    boundary.entry = wrapper;
    const context = contextOfExtension(this, call);
    return context ? Reflect.apply(onContext, context.raw, arguments) : Reflect.apply(native, this, arguments);
  }
  const onContext = wrapCall(method, onDriver, contextOf, wrapper);
  return wrapper;
}
