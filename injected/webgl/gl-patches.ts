import type { Native } from '../../renderer-core/platform/values.ts';
import { type Finder, wrapCall, wrapExtensionCall } from '../../renderer-core/webgl/calls/wrappers.ts';
import type { RawContext } from '../../renderer-core/webgl/gl/driver.ts';
import type { Context } from '../../renderer-core/webgl/track/context.ts';
import { contextOf } from '../../renderer-core/webgl/track/context-stamp.ts';
import { Patcher } from '../patcher.ts';
import { watchXrLayers } from './xr-layers.ts';

/** Patches the prototypes of contexts and of extension objects, and keeps their natives. */
export class GlPatches {
  private readonly patcher = new Patcher();
  private readonly natives = new Map<object, Record<string, Native>>();
  private readonly patched = new Map<object, PropertyDescriptorMap>();

  /** `adopt` is given a context that is used before we have seen it. */
  constructor(adopt: (raw: RawContext) => Context | null) {
    const find: Finder = (raw) => contextOf(raw) ?? adopt(raw as RawContext);
    for (const api of [globalThis.WebGLRenderingContext, globalThis.WebGL2RenderingContext]) {
      if (api) this.patchPrototype(api.prototype, (method, native) => wrapCall(method, native, find));
    }
    watchXrLayers(this.patcher);
  }

  /** Extension prototypes are not global, so each is patched when its first object appears. */
  nativesOf(object: object): Record<string, Native> {
    const prototype = Object.getPrototypeOf(object);
    return this.natives.get(prototype) ?? this.patchPrototype(prototype, wrapExtensionCall);
  }

  private patchPrototype(prototype: object, wrap: (method: string, native: Native) => Native): Record<string, Native> {
    const natives: Record<string, Native> = {};
    const descriptors: PropertyDescriptorMap = {};
    for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      if (name === 'constructor' || name === 'canvas' || prototype === Object.prototype) continue;
      for (const part of ['value', 'get', 'set'] as const) {
        if (typeof descriptor[part] !== 'function') continue;
        const method = part === 'value' ? name : `${part} ${name}`;
        natives[method] = descriptor[part];
        this.patcher.patch(prototype, name, (native) => wrap(method, native), part);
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
