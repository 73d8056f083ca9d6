import { shadowState } from '../../lifecycle/gpu.ts';
import * as GL from '../gl/constants.ts';
import type { Call } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { type Resource, resourceOf } from './resource.ts';
import { pixelStore } from './state.ts';

/** What the journal will change in a shadow. It outlasts an outage whose replay another loss cuts short. */
const pendingOf = shadowState((_: Context) => ({
  pixelStore: new Map<number, number>(),
  resources: new WeakSet<Resource>(),
}));

/** These take a program and change nothing that is answered from the shadow. */
const ONLY_USES = ['useProgram', 'validateProgram', 'uniformBlockBinding'];

export function noteJournaled(context: Context, { name }: Call, args: unknown[]): void {
  const changes = pendingOf(context);
  for (const value of ONLY_USES.includes(name) ? [] : args) {
    const resource = resourceOf(value);
    if (resource) changes.resources.add(resource);
  }
  if (name !== 'pixelStorei') return;
  const [pname, value] = [(args[0] as number) >>> 0, (args[1] as number) | 0];
  const accepted = pname === GL.UNPACK_ALIGNMENT ? [1, 2, 4, 8].includes(value) : context.webgl2 && value >= 0;
  if (accepted) changes.pixelStore.set(pname, value);
}

/** The journal has run to its end. */
export function noteReplayed(context: Context): void {
  const changes = pendingOf(context);
  changes.pixelStore.clear();
  changes.resources = new WeakSet();
}

export const pixelStoreAfterJournal = (context: Context, pname: number): number =>
  pendingOf(context).pixelStore.get(pname) ?? pixelStore(context, pname);

/** The page's usable object behind a handle, even if the journal is yet to change it. */
export function usable<T extends Resource>(context: Context, handle: unknown): T | undefined {
  const resource = resourceOf(handle);
  if (resource?.context === context && resource.shadow === context.shadow && !resource.freed) return resource as T;
}

/** The same, if its shadow is up to date. */
export function upToDate<T extends Resource>(context: Context, handle: unknown): T | undefined {
  const resource = usable<T>(context, handle);
  if (resource && !pendingOf(context).resources.has(resource)) return resource;
}
