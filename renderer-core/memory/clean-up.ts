import { save } from '../content/checkpoints.ts';
import type { Content } from '../content/content.ts';
import type { Surface } from '../content/surface.ts';
import type { Context } from '../context.ts';
import { reportFinding } from '../diagnosis/findings.ts';
import { timing } from '../platform.ts';
import { deleteQuietly } from '../resources/link.ts';
import type { Resource } from '../resources/resource.ts';
import type { Texture } from '../resources/textures.ts';
import { megabytes, setResident } from './state.ts';

/** Releasing a little more than is needed keeps the search for idle textures rare. */
const HEADROOM = 1 / 16;
const TIGHT_HEADROOM = 1 / 64;
const TRIM_EVERY_MS = 250;
const MAX_CHURN_FRAMES = 3;
const STRAIN_MS = 2000;

/** A readback is due, or an image is still being decoded for us and the page can change it meanwhile. */
const awaitsCopy = (content: Content): boolean =>
  content.context.shadow.unsaved.has(content) ||
  !!(content as Surface).patches?.some(({ snapshot }) => snapshot?.borrowed);

export const isHeldExactly = (resource: Resource): boolean =>
  resource
    .contents()
    .every((content) => !content.dirty && !content.overBudget && !content.tainted && !awaitsCopy(content));

/** A draw reaches a bound or attached texture with no call that could bring it back first. */
export const isDetached = (resource: Resource): resource is Texture =>
  resource.kind === 'texture' && !resource.holders && !resource.context.shadow.textures.includes(resource as Texture);

/** A bind that only served to load the texture is no use of it. */
const lastUse = ({ usedFrame, loadFrame }: Texture): number => (usedFrame === loadFrame ? -1 : usedFrame);

const unusedSince = (context: Context, frame: number): Texture[] =>
  context.resources().filter((resource): resource is Texture => isDetached(resource) && lastUse(resource) < frame);

/** Frees its GPU storage. `backingOf` brings it back from our copy. */
export function release(texture: Texture): void {
  const { context, entry } = texture;
  const { released, starved } = context.memory;
  deleteQuietly(context.gl, 'deleteTexture', texture.backing);
  texture.epoch = 0;
  context.translated = context.rebuildOnDemand = true;
  if (entry.resident) released.textures++;
  released.bytes += entry.resident;
  starved.delete(entry);
  setResident(context, entry, 0);
}

/** Releases textures last used before `frame`, the oldest first, until at most `target` bytes are resident. */
function releaseDownTo(context: Context, target: number, frame: number, urgent?: boolean): void {
  const { shadow, memory, clock } = context;
  if (!context.protecting || shadow.resident <= target) return;
  const { churn } = memory;
  for (const texture of unusedSince(context, frame).sort((a, b) => a.usedFrame - b.usedFrame)) {
    if (shadow.resident <= target) return;
    if (!texture.entry.resident) continue;
    // A stall for a readback is better than a failed allocation.
    const unsaved = urgent && texture.contents().filter(awaitsCopy);
    if (unsaved) save(context, unsaved, true);
    if (!isHeldExactly(texture)) continue;
    release(texture);
    if (lastUse(texture) !== clock.frame || memory.drawFrames[0] !== clock.frame || churn.frame === clock.frame)
      continue;
    churn.frames = timing.date() - churn.at < STRAIN_MS ? churn.frames + 1 : 1;
    churn.frame = clock.frame;
    churn.at = timing.date();
  }
}

const limitOf = ({ host, memory }: Context): number => Math.min(host.settings.criticalThreshold, memory.ceiling);

/** Releases what recent frames did not use, so that `growth` more stays within the limit. */
export function releaseIdle(context: Context, growth: number, limit = limitOf(context)): void {
  const { shadow, memory } = context;
  if (shadow.resident + growth <= limit) return;
  releaseDownTo(context, limit * (1 - HEADROOM) - growth, memory.drawFrames[2]);
  memory.trimmedTo = shadow.resident;
}

/** Before an allocation. A search that found too little is not repeated until there is noticeably more. */
export function prepareFor(context: Context, growth: number): void {
  const { shadow, memory } = context;
  const limit = limitOf(context);
  if (memory.trimmedTo <= limit || shadow.resident + growth > memory.trimmedTo * (1 + HEADROOM))
    releaseIdle(context, growth);
}

/**
 * For an allocation that will fail otherwise: recent textures go too. Once frames keep releasing what they use
 * themselves, or that has not helped, what they use stays. `spared` is the first frame whose textures then do.
 */
export function forceRoom(context: Context, growth: number, spared: number): void {
  const { memory, clock, shadow } = context;
  const { churn, failedAt, ceiling } = memory;
  const churning = churn.frames >= MAX_CHURN_FRAMES && churn.frame !== clock.frame;
  const strained = timing.date() - Math.max(failedAt, churning ? churn.at : 0) < STRAIN_MS;
  releaseIdle(context, growth, ceiling);
  for (const frame of [memory.drawFrames[2], strained ? spared : clock.frame + 1]) {
    if (shadow.resident + growth > ceiling)
      releaseDownTo(context, ceiling * (1 - TIGHT_HEADROOM) - growth, frame, true);
  }
}

export function reportWorkingSet(context: Context, needed: number, limit: string): void {
  if (context.memory.workingSetReported) return;
  context.memory.workingSetReported = true;
  reportFinding(context, 'workingSetTooLarge', '', {
    detail: `At least ${megabytes(needed)} is in use or cannot be released, which is more than ${limit}.`,
  });
}

/** Between frames. */
export function trim(context: Context, idle: boolean): void {
  const { shadow, memory, host } = context;
  const { drawFrames } = memory;
  // At rest, only the picture on show is recent.
  if (idle) drawFrames.fill(drawFrames[0]);
  if (shadow.resident <= limitOf(context)) memory.trimmedTo = 0;
  else if (idle || timing.date() - memory.trimmedAt >= TRIM_EVERY_MS) {
    memory.trimmedAt = timing.date();
    releaseIdle(context, 0);
    const { criticalThreshold } = host.settings;
    if (memory.workingSetReported || shadow.resident <= criticalThreshold) return;
    const needed = unusedSince(context, drawFrames[0]).reduce(
      (sum, { entry }) => sum - entry.resident,
      shadow.resident,
    );
    if (needed > criticalThreshold)
      reportWorkingSet(context, needed, `the threshold of ${megabytes(criticalThreshold)}`);
  }
}
