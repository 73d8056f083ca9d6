import type { Call } from '../calls/call.ts';
import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import { type Resource, resourceOf } from '../resources/resource.ts';
import { pixelStore } from '../resources/state.ts';
import type { Shadow } from '../shadow.ts';

/** What the journal will change in a shadow. It outlasts an outage whose replay another loss cuts short. */
interface Pending {
  pixelStore: Map<number, number>;
  resources: WeakSet<Resource>;
}

const pending = new WeakMap<Shadow, Pending>();

/** These take a program and change nothing that is answered from the shadow. */
const ONLY_USES = /^(useProgram|validateProgram|uniformBlockBinding)/;

export function noteJournaled(context: Context, { name }: Call, args: unknown[]): void {
  const changes = pending.get(context.shadow) ?? { pixelStore: new Map(), resources: new WeakSet() };
  pending.set(context.shadow, changes);
  for (const value of ONLY_USES.test(name) ? [] : args) {
    const resource = resourceOf(value);
    if (resource) changes.resources.add(resource);
  }
  if (name !== 'pixelStorei') return;
  const [pname, value] = [(args[0] as number) >>> 0, (args[1] as number) | 0];
  const accepted = pname === GL.UNPACK_ALIGNMENT ? [1, 2, 4, 8].includes(value) : context.webgl2 && value >= 0;
  if (accepted) changes.pixelStore.set(pname, value);
}

/** The journal has run to its end. */
export function noteReplayed({ shadow }: Context): void {
  pending.delete(shadow);
}

export const pixelStoreAfterJournal = (context: Context, pname: number): number =>
  pending.get(context.shadow)?.pixelStore.get(pname) ?? pixelStore(context, pname);

/** The page's usable object behind a handle, even if the journal is yet to change it. */
export function usable<T extends Resource>(context: Context, handle: unknown): T | undefined {
  const resource = resourceOf(handle);
  if (resource?.context === context && resource.era === context.era && !resource.freed) return resource as T;
}

/** The same, if its shadow is up to date. */
export function upToDate<T extends Resource>(context: Context, handle: unknown): T | undefined {
  const resource = usable<T>(context, handle);
  if (resource && !pending.get(context.shadow)?.resources.has(resource)) return resource;
}
