// biome-ignore-all lint/complexity/noArguments: overloads depend on the argument count, and rest arrays are garbage
import { returnList, takeList } from '../renderer-core/calls/argument-lists.ts';
import type { Call } from '../renderer-core/calls/call.ts';
import { dispatch } from '../renderer-core/calls/dispatch.ts';
import { callFor } from '../renderer-core/calls/table.ts';
import type { Context } from '../renderer-core/context.ts';
import type { Native, RawContext } from '../renderer-core/gl/driver.ts';
import { notify } from '../renderer-core/host.ts';
import { useMethod } from '../renderer-core/resources/extension-use.ts';
import { extensionOf, isLoseExtension } from '../renderer-core/resources/extensions.ts';
import { boundary } from '../renderer-core/stack.ts';
import { contextOf } from './context-stamp.ts';
import { fastPath } from './fast-paths.ts';
import { lightPath } from './light-paths.ts';
import { Patcher } from './patcher.ts';
import { watchXrLayers } from './xr-layers.ts';

type Finder = (receiver: object, call: Call) => Context | null | undefined;

function contextOfExtension(receiver: object, call: Call): Context | undefined {
  const extension = extensionOf(receiver);
  if (!extension) return;
  const { context, era, name } = extension;
  if (contextOf(context.raw) !== context) return;
  // The loss extension outlives a loss. Where the browser has disconnected it, the page may not know that there was one.
  if (
    isLoseExtension(name) &&
    (receiver === context.loseExtension || context.mode === 'protect' || era === context.era)
  )
    return context;
  if (era === context.era) useMethod(extension, call);
  // Using it may have handed the context over.
  if (era === context.era) return context;
  if (context.phase !== 'lost') notify('deadExtensionUse', context, name, call);
}

function wrap(call: Call, native: Native, find: Finder): Native {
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
  const light = lightPath(call, native, general) ?? general;
  const wrapper: Native = fastPath(call.name, native, light) ?? light;
  return wrapper;
}

/** Patches the prototypes of contexts and of extension objects, and keeps their natives. */
export class GlPatches {
  private readonly patcher = new Patcher();
  private readonly natives = new Map<object, Record<string, Native>>();
  private readonly patched = new Map<object, PropertyDescriptorMap>();

  /** `adopt` is given a context that is used before we have seen it. */
  constructor(adopt: (raw: RawContext) => Context | null) {
    const find: Finder = (raw) => {
      const context = contextOf(raw);
      return context === undefined ? adopt(raw as RawContext) : context;
    };
    for (const api of [globalThis.WebGLRenderingContext, globalThis.WebGL2RenderingContext]) {
      if (api) this.patchPrototype(api.prototype, find);
    }
    watchXrLayers(this.patcher);
  }

  /** Extension prototypes are not global, so each is patched when its first object appears. */
  nativesOf(object: object): Record<string, Native> {
    const prototype = Object.getPrototypeOf(object);
    return this.natives.get(prototype) ?? this.patchPrototype(prototype, contextOfExtension);
  }

  private patchPrototype(prototype: object, find: Finder): Record<string, Native> {
    const natives: Record<string, Native> = {};
    const descriptors: PropertyDescriptorMap = {};
    for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      if (name === 'constructor' || name === 'canvas' || prototype === Object.prototype) continue;
      for (const part of ['value', 'get', 'set'] as const) {
        if (typeof descriptor[part] !== 'function') continue;
        const method = part === 'value' ? name : `${part} ${name}`;
        natives[method] = descriptor[part];
        this.patcher.patch(prototype, name, (native) => wrap(callFor(method), native, find), part);
        descriptors[name] = { ...Object.getOwnPropertyDescriptor(prototype, name), enumerable: false };
      }
    }
    this.natives.set(prototype, natives);
    this.patched.set(prototype, descriptors);
    return natives;
  }

  /** Leaves our wrappers on one object, for after the prototypes are put back. */
  keepOn(object: object): void {
    for (const [name, descriptor] of Object.entries(this.patched.get(Object.getPrototypeOf(object)) ?? {})) {
      if (!Object.hasOwn(object, name)) Object.defineProperty(object, name, descriptor);
    }
  }

  undo(): void {
    this.patcher.undo();
  }
}
