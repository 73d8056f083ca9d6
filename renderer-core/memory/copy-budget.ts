import { stateOn } from '../lifecycle/hooks.ts';
import type { Host } from '../lifecycle/host.ts';
import { ledgerOf } from './ledger.ts';

/** Bytes of the copies that belong to no GPU, such as those of 2D canvases. */
export const otherCopiesOf = stateOn((_: Host) => ({ bytes: 0 }));

export function roomInBudget(host: Host): number {
  let room = host.settings.copyBudget;
  for (const peer of host.peers) {
    room -= otherCopiesOf(peer).bytes;
    for (const gpu of peer.contexts()) room -= ledgerOf(gpu).copies;
  }
  return room;
}

export const withinBudget = (host: Host, growth: number): boolean => growth <= roomInBudget(host);
