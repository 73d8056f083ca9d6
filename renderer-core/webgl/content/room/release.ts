import { setResident } from '../../../memory/ledger.ts';
import { memoryOf } from '../../../memory/state.ts';
import { deleteQuietly } from '../../gl/link.ts';
import { type Content, copiesOf } from '../../shadow/content.ts';
import type { Resource } from '../../shadow/resource.ts';
import type { Surface } from '../../shadow/surface.ts';
import { type Texture, unitsOf } from '../../shadow/textures.ts';
import { save } from '../checkpoints.ts';

/** A readback is due, or an image is still being decoded for us and the page can change it meanwhile. */
const awaitsCopy = (content: Content): boolean =>
  copiesOf(content.context).unsaved.has(content) ||
  !!(content as Surface).patches?.some(({ snapshot }) => snapshot?.borrowed);

export const isHeldExactly = (resource: Resource): boolean =>
  resource
    .contents()
    .every((content) => !content.dirty && !content.overBudget && !content.tainted && !awaitsCopy(content));

/** A draw reaches a bound or attached texture with no call that could bring it back first. */
export const isDetached = (resource: Resource): resource is Texture =>
  resource.kind === 'texture' && !resource.holders && !unitsOf(resource.context).textures.includes(resource as Texture);

/** Frees its GPU storage. `backingOf` brings it back from our copy. */
export function release(texture: Texture): void {
  const { context, entry } = texture;
  const memory = memoryOf(context);
  const { released, starved } = memory;
  deleteQuietly(context.gl, 'deleteTexture', texture.backing);
  texture.driverId = texture.quickOn = 0;
  context.translated = memory.rebuildOnDemand = true;
  if (entry.resident) released.textures++;
  released.bytes += entry.resident;
  starved.delete(entry);
  setResident(context, entry, 0);
}

export function releaseIfHeld(texture: Texture, urgent: boolean): boolean {
  // A stall for a readback is better than a failed allocation.
  if (urgent) save(texture.context, texture.contents().filter(awaitsCopy), true);
  const isHeld = isHeldExactly(texture);
  if (isHeld) release(texture);
  return isHeld;
}
