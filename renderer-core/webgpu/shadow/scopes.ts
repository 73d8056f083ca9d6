import { stateOn } from '../../lifecycle/hooks.ts';
import type { Submit } from './encoders.ts';
import type { Kept } from './kept.ts';
import type { NativeDevice } from './native-device.ts';
import type { Shadow } from './shadow.ts';

/** A scope that is never popped must not hold every frame. */
export const MOST_IN_SCOPE = 2000;

/** An error scope of the page's. Its errors die with the device, so it keeps what would have raised them. */
export interface Scope {
  filter: GPUErrorFilter;
  pushedOn: NativeDevice;
  /** The objects that were made and the submits. False stands for a call that we know to be invalid. */
  calls: (Kept | Submit | false)[];
}

/** The innermost last. */
export const scopesOf = stateOn((_: Shadow): Scope[] => []);

export function noteInScope(shadow: Shadow, call: Kept | Submit | false): void {
  const scopes = scopesOf(shadow);
  for (let at = scopes.length - 1; at >= 0; at--) {
    const { filter, calls } = scopes[at];
    if (filter !== 'validation') continue;
    if (calls.length < MOST_IN_SCOPE) calls.push(call);
    return;
  }
}
