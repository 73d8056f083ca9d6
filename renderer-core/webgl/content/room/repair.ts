import { forceRoom, releaseIdle } from '../../../memory/eviction.ts';
import { reportOutOfMemory } from '../../../memory/incidents.ts';
import { ledgerOf, setResident } from '../../../memory/ledger.ts';
import { ASSUMED_TO_FIT, memoryOf, noteFailure } from '../../../memory/state.ts';
import { timing } from '../../../platform/timing.ts';
import * as GL from '../../gl/constants.ts';
import { isDepthOrStencil } from '../../gl/formats.ts';
import { arrayFor } from '../../gl/pixel-types.ts';
import { borrow } from '../../shadow/borrow.ts';
import { backingOf, type Resource, resourcesOf } from '../../shadow/resource.ts';
import { isLayered } from '../../shadow/texture-levels.ts';
import type { Texture } from '../../shadow/textures.ts';
import { vertexArraysOf } from '../../shadow/vertex-arrays.ts';
import type { Context } from '../../track/context.ts';
import { takeErrors } from '../../track/errors.ts';
import { refill, tryOnce } from './allocation.ts';
import { isDetached, isHeldExactly, release } from './release.ts';

/** Others may have freed memory since, so a refill is tried this often even where it should not fit. */
const RETRY_MS = 5000;

/** GL has no query for a level's size, but an empty upload at its far corner is an error unless the level is there. */
function lacksStorage(resource: Resource): boolean {
  const { context, kind, backing } = resource;
  if (kind !== 'texture' || resource.deleted || !context.seenFromStart) return false;
  const texture = resource as Texture;
  borrow(context, (gl) => {
    gl.bindTexture(texture.target, backing);
    texture.levels.forEach(({ target, index, width, height, format }) => {
      if (format.compressed || isDepthOrStencil(format)) return;
      const [type] = format.types;
      const nothing = new (arrayFor(type))(new ArrayBuffer(0));
      if (isLayered(target)) gl.texSubImage3D(target, index, width, height, 0, 0, 0, 0, format.layout, type, nothing);
      else gl.texSubImage2D(target, index, width, height, 0, 0, format.layout, type, nothing);
    });
  });
  return takeErrors(context.gl).size > 0;
}

/** Gives a resource its storage again, in place, unless that would overwrite something that only the GPU has. */
function feed(resource: Resource): void {
  const { context, entry } = resource;
  const { gl } = context;
  const memory = memoryOf(context);
  if (!resource.deleted && (isHeldExactly(resource) || lacksStorage(resource))) {
    const errors = tryOnce(context, entry.bytes - entry.resident, () => refill(resource));
    if (resource.kind === 'buffer')
      gl.bindBuffer(GL.ELEMENT_ARRAY_BUFFER, backingOf(vertexArraysOf(context).vertices.indices));
    if (errors.has(GL.OUT_OF_MEMORY)) {
      memory.failedAt = timing.date();
      return;
    }
  }
  memory.starved.delete(entry);
  setResident(context, entry, entry.bytes);
}

/**
 * Serves the starved resources for which idle textures can make room. At rest any texture may, and one that nothing
 * has bound waits for its next use instead.
 * `drain` empties the error queue, before the first GL call.
 */
export function feedStarved(context: Context, atRest: boolean, drain?: (context: Context) => void): void {
  const memory = memoryOf(context);
  if (!context.protecting) return;
  let searched = false;
  for (const entry of memory.starved) {
    const resource = entry.resource.deref() as Resource | undefined;
    if (!resource || resource.driverId !== context.driverId) memory.starved.delete(entry);
    else if (isDetached(resource) && (atRest || resource.usedFrame < memory.drawFrames[2]) && isHeldExactly(resource))
      release(resource);
    else {
      const growth = entry.bytes - entry.resident;
      const fits = (): boolean => growth <= 0 || ledgerOf(context).resident + growth <= memory.ceiling;
      if (atRest && growth > 0) forceRoom(context, growth, context.clock.frame);
      else if (!searched) releaseIdle(context, growth);
      if (fits() || timing.date() - memory.failedAt > RETRY_MS) {
        drain?.(context);
        feed(resource);
      } else searched = true;
    }
  }
}

/**
 * The driver reported `OUT_OF_MEMORY` some calls after the fact. Whatever was allocated since the queue was last
 * empty is in doubt. An error queue that never empties cannot tell us more.
 */
export function handleLateFailure(context: Context, queueEmptied: boolean): void {
  const { driverId } = context;
  const memory = memoryOf(context);
  const suspects = resourcesOf(context)
    .filter(
      (resource) => queueEmptied && resource.driverId === driverId && resource.entry.allocation > memory.confirmed,
    )
    .sort((a, b) => a.entry.allocation - b.entry.allocation);
  const failed = suspects.filter(lacksStorage);
  memory.confirmed = memory.allocations;
  for (const { entry } of failed) setResident(context, entry, 0);
  const [first] = failed;
  noteFailure(memory, ledgerOf(context).resident * (first ? 1 : ASSUMED_TO_FIT), first?.entry.bytes ?? 0, !!first);
  reportOutOfMemory(context, first, first?.entry.bytes);
  for (const resource of context.protecting ? suspects : failed)
    if (resource.kind !== 'renderbuffer') memory.starved.add(resource.entry);
  releaseIdle(context, 0);
  feedStarved(context, true);
}
