import type { Cycle } from '../../lifecycle/cycle.ts';
import type { Failure } from '../../lifecycle/losses.ts';
import type { GpuInfo, ResourceKind } from '../../log/events.ts';
import { reportOutOfMemory } from '../../memory/incidents.ts';
import { ledgerOf, setResident } from '../../memory/ledger.ts';
import { memoryOf } from '../../memory/state.ts';
import { capitalised } from '../../platform/values.ts';
import { batchesOf } from '../content/batch.ts';
import { endRebuiltFrame, restorePicture } from '../content/picture-frames.ts';
import { redo } from '../content/redo/redo.ts';
import { request } from '../content/room/allocation.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { deleteBoundFeedback, deleteQuietly } from '../gl/link.ts';
import { borrow } from '../shadow/borrow.ts';
import { buffersOf, restoreRanges } from '../shadow/buffers.ts';
import { Framebuffer, framebuffersOf } from '../shadow/framebuffers.ts';
import { type Program, programsOf } from '../shadow/programs.ts';
import { queriesOf } from '../shadow/queries.ts';
import { Renderbuffer } from '../shadow/renderbuffers.ts';
import { backingOf, type Resource, renew, resourcesOf } from '../shadow/resource.ts';
import { samplersOf } from '../shadow/samplers.ts';
import { largestSide, TEXTURE_TARGETS, Texture, unitsOf } from '../shadow/textures.ts';
import { feedbacksOf } from '../shadow/transform-feedback.ts';
import { vertexArraysOf } from '../shadow/vertex-arrays.ts';
import type { Context } from '../track/context.ts';
import { takeErrors } from '../track/errors.ts';
import { extensionsOf } from '../track/extensions.ts';
import { markLost } from './damage.ts';
import { restoreExtensions } from './extension-calls.ts';
import { reviewOf } from './review.ts';

/** The resources that a GPU's limits have no room for. */
export function tooLargeFor({ limits }: GpuInfo, resources: Resource[]): Resource[] {
  return resources.filter((resource) => {
    if (resource instanceof Texture) {
      const largest = largestSide({ limits }, resource.target);
      return resource.levels.some(({ width, height, index }) => Math.max(width, height) > largest >> index);
    }
    const surface = resource instanceof Renderbuffer && resource.surface;
    return (
      !!surface &&
      (Math.max(surface.width, surface.height) > limits.MAX_RENDERBUFFER_SIZE || surface.samples > limits.MAX_SAMPLES)
    );
  });
}

/** Deletes what lives on only because something holds it. With other containers bound, it stays attached. */
function repeatDeletions({ gl, webgl2 }: Context, deleted: Resource[]): void {
  if (!deleted.length) return;
  const vertexArray = gl.createVertexArray?.();
  const feedback = webgl2 && gl.createTransformFeedback();
  gl.bindFramebuffer(GL.FRAMEBUFFER, null);
  if (vertexArray) gl.bindVertexArray(vertexArray);
  if (feedback) gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, feedback);
  for (const { kind, backing } of deleted) deleteQuietly(gl, `delete${capitalised(kind)}`, backing);
  if (vertexArray) deleteQuietly(gl, 'deleteVertexArray', vertexArray);
  if (feedback) deleteBoundFeedback(gl, feedback);
}

function restoreUnits(context: Context): void {
  const { gl, webgl2 } = context;
  for (const target of TEXTURE_TARGETS.slice(0, webgl2 ? 4 : 2)) gl.bindTexture(target, null);
  unitsOf(context).textures.forEach((texture, index) => {
    if (!texture) return;
    gl.activeTexture(GL.TEXTURE0 + (index >> 2));
    gl.bindTexture(texture.target, texture.backing);
  });
  samplersOf(context).forEach((sampler, unit) => {
    if (sampler) gl.bindSampler(unit, sampler.backing);
  });
}

/** Returns the resources that it had to make for that, still empty. */
function attachBeforeCompressing(gl: Driver, resources: Resource[]): Set<Resource> {
  const made = new Set<Resource>();
  for (const framebuffer of resources) {
    if (!(framebuffer instanceof Framebuffer) || !framebuffer.compressedSince.length) continue;
    for (const resource of [framebuffer, ...framebuffer.compressedSince]) {
      if (!made.has(resource)) renew(resource);
      made.add(resource);
      if (resource instanceof Texture) gl.bindTexture(resource.target, resource.backing);
    }
    framebuffer.attachImages(gl, true);
  }
  return made;
}

/** Returns the programs that no longer link. GL errors that it has to take on the way go into `errors`. */
function recreate(
  context: Context,
  gl: Driver,
  resources: Resource[],
  onDemand: boolean,
  errors: Set<number>,
): Resource[] {
  const plan = markLost(context);
  const bound = new Set<Resource | null>([...unitsOf(context).textures, ...plan.resources]);
  const madeEarly = attachBeforeCompressing(gl, resources);
  const build = (...kinds: ResourceKind[]): void => {
    for (const kind of kinds) {
      for (const resource of resources) {
        if (resource.kind !== kind || (kind === 'texture' && onDemand && !resource.holders && !bound.has(resource)))
          continue;
        const { entry } = resource;
        if (!madeEarly.has(resource)) renew(resource);
        request(context, entry.bytes, () => resource.rebuild(gl));
        setResident(context, entry, entry.bytes);
      }
    }
  };
  for (const entry of ledgerOf(context).entries) setResident(context, entry, 0);
  // Fences precede every write to a buffer: see `avoidsFences` in buffers.ts.
  build('sync');
  // Links come first and are only asked about later, so that they run while we upload.
  build('shader', 'program', 'buffer', 'texture', 'sampler', 'renderbuffer');
  restorePicture(context);
  for (const code of redo(context, plan)) errors.add(code);
  build('framebuffer', 'vertexArray', 'query');
  const broken = resources.filter((resource) => resource.kind === 'program' && !(resource as Program).resume(gl));
  build('transformFeedback');

  gl.bindFramebuffer(GL.FRAMEBUFFER, null);
  framebuffersOf(context).defaultFramebuffer.restore(gl);
  vertexArraysOf(context).defaultVertices.restore(gl);
  const feedbacks = feedbacksOf(context);
  restoreRanges(gl, GL.TRANSFORM_FEEDBACK_BUFFER, feedbacks.defaultFeedback.buffers);
  feedbacks.defaultFeedback.resume(gl);
  const { current } = programsOf(context);
  if (current) current.use(gl);
  else gl.useProgram(null);
  repeatDeletions(
    context,
    resources.filter(({ deleted }) => deleted),
  );

  restoreRanges(gl, GL.UNIFORM_BUFFER, buffersOf(context).uniformRanges);
  restoreUnits(context);
  if (feedbacks.feedback.capturing) {
    gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, backingOf(feedbacks.bound));
    feedbacks.feedback.unpause(gl);
  }
  for (const query of queriesOf(context).active.values()) if (query) gl.beginQuery(query.target, query.backing);
  return broken;
}

/** Undoes a rebuild, so that a smaller one can be tried on the same native context. */
function discardBackings(context: Context, resources: Resource[]): void {
  const { gl } = context;
  for (const resource of resources) {
    if (!resource.deleted) deleteQuietly(gl, `delete${capitalised(resource.kind)}`, resource.backing);
    resource.driverId = resource.quickOn = 0;
  }
  if (programsOf(context).current) gl.useProgram(null);
  takeErrors(gl);
}

/** Makes the present driver's empty context equal to the shadow, which it only reads: it can be run again. */
export function rebuild(context: Context, cycle: Cycle, gpu: GpuInfo, onDemand: boolean): Failure | null {
  const { gl } = context;
  const resources = resourcesOf(context);
  const lacking = [
    ...restoreExtensions(context),
    ...tooLargeFor(gpu, resources).map((resource) => `room for a ${resource.describe()}`),
  ];
  if (lacking.length) return ['weakerGpu', `The new GPU lacks ${lacking.slice(0, 5).join(', ')}.`];

  // A restored context still has the errors of calls that met the dying GPU. They are neither ours nor the page's.
  takeErrors(gl);
  reviewOf(cycle).rebuildError = null;
  let broken: Resource[] = [];
  const errors = new Set<number>();
  // A new context has no state of the page's to reset or bindings to keep, but `borrow` ends by applying both.
  borrow(context, () => {
    broken = recreate(context, gl, resources, onDemand, errors);
  });
  endRebuiltFrame(context);
  batchesOf(context).length = 0;
  for (const code of takeErrors(gl)) errors.add(code);
  errors.delete(GL.CONTEXT_LOST_WEBGL);
  const memory = memoryOf(context);
  if (errors.has(GL.OUT_OF_MEMORY)) {
    reportOutOfMemory(context);
    if (onDemand) return ['rebuildFailed', 'The rebuild ran out of GPU memory.'];
    discardBackings(context, resources);
    memory.rebuildOnDemand = true;
    return rebuild(context, cycle, gpu, true);
  }
  memory.confirmed = memory.allocations;
  if (!errors.size && !broken.length) return null;
  const lowered = Object.keys(gpu.limits).filter(
    (name) => name.startsWith('MAX') && gpu.limits[name] < cycle.atLoss.gpuBefore.limits[name],
  );
  if (lowered.length) return ['weakerGpu', `The new GPU has a lower ${lowered.join(', ')}.`];
  const absent = extensionsOf(context).watch?.absent ?? [];
  if (absent.length) return ['weakerGpu', `The new GPU lacks ${absent.join(', ')}.`];
  if (broken.length) return ['rebuildFailed', `${broken.length} of the programs no longer link.`];
  reviewOf(cycle).rebuildError = `The rebuild raised GL error 0x${[...errors][0].toString(16)}.`;
  return null;
}
