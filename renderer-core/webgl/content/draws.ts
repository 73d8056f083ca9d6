import { countDrawFrame, memoryOf } from '../../memory/state.ts';
import { byteRange } from '../gl/box.ts';
import * as GL from '../gl/constants.ts';
import type { Link, LinkSource } from '../gl/link.ts';
import type { Uniform } from '../gl/uniforms.ts';
import { buffersOf } from '../shadow/buffers.ts';
import { type Content, copiesOf } from '../shadow/content.ts';
import {
  colorTarget,
  DEPTH_SLOT,
  drawBufferCount,
  framebuffersOf,
  STENCIL_SLOT,
  surfaceAt,
  viewsOf,
} from '../shadow/framebuffers.ts';
import { programsOf } from '../shadow/programs.ts';
import { resourceOf } from '../shadow/resource.ts';
import { samplersOf } from '../shadow/samplers.ts';
import { isEnabled, slotFor, testsOf, writesStencil } from '../shadow/state.ts';
import type { Surface } from '../shadow/surface.ts';
import { boundTexture, unitsOf } from '../shadow/textures.ts';
import { feedbacksOf } from '../shadow/transform-feedback.ts';
import { vertexArraysOf } from '../shadow/vertex-arrays.ts';
import { type CallTable, command } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { drawnBox, drawRepairs, estimateCoverage, mayCover, writesEveryChannel } from './coverage.ts';
import { drew, inspectionOf, sampled } from './inspection.ts';
import { beginPicture } from './picture-frames.ts';
import { type Binding, capture, drawFramebuffer, program, reading, state, vertices } from './redo/bindings.ts';
import { mayRecord, noteUnseenWrites, noteWrite, recordCall } from './redo/record.ts';

const REMEASURE_MS = 1000;
const measuredWith = new WeakMap<Surface, { source: LinkSource; at: number }>();
/** The depth and stencil images that the running draw tests against and does not write. */
const testedOnly: Content[] = [];

/** The targets of which it writes only a part. */
const boxed: Content[] = [];

/** Returns whether the input is tainted, and notes content that one frame hands to the next. */
function use(context: Context, content: Content | undefined): boolean {
  if (!content) return false;
  const { clock } = context;
  const age = clock.frame - content.writtenFrame;
  // A slow page's target may have been read back since the frame before.
  const carried = age > 0 && content.streak > 1 && content.origin === 'gpu' && (content.dirty || age <= 2);
  if (carried && (framebuffersOf(context).drawFramebuffer || feedbacksOf(context).feedback.capturing))
    content.fedBack = true;
  return content.rely();
}

function useTextures(context: Context, { values, type }: Uniform, tracing: boolean): boolean {
  const samplers = samplersOf(context);
  let tainted = false;
  for (let element = 0; element < values.length; element++) {
    const unit = values[element];
    const texture = boundTexture(context, type.target, unit);
    if (!texture) continue;
    if (tracing) sampled.notify(context, texture);
    const contents = texture.contents();
    for (let index = 0; index < contents.length; index++) {
      const content = contents[index];
      const matters =
        (content.origin === 'gpu' || content.dirty || content.tainted) && texture.samples(content, samplers[unit]);
      if (matters && use(context, content)) tainted = true;
    }
  }
  return tainted;
}

/** Where pointers are not followed, only a capture's inputs matter: they may be what the last frame captured. */
function useCapturedInputs(context: Context, { attributes }: Link): void {
  for (const index of attributes.values()) {
    const handle = context.gl.getVertexAttrib(index, GL.VERTEX_ATTRIB_ARRAY_BUFFER_BINDING);
    use(context, resourceOf(handle)?.contents()[0]);
  }
}

/** It runs too seldom for the engine to optimise it, so iterators would be garbage. */
function useInputs(context: Context, { blocks, samplers }: Link, tracing: boolean): boolean {
  const { vertices } = vertexArraysOf(context);
  const uniformBuffers = buffersOf(context).uniformRanges;
  let tainted = use(context, vertices.indices?.content);
  for (let index = 0; index < vertices.attributes.length; index++) {
    const attribute = vertices.attributes[index];
    if (attribute?.enabled && use(context, attribute.buffer?.content)) tainted = true;
  }
  for (let index = 0; index < blocks.length; index++) {
    if (use(context, uniformBuffers[blocks[index].binding]?.buffer?.content)) tainted = true;
  }
  for (let index = 0; index < samplers.length; index++)
    if (useTextures(context, samplers[index], tracing)) tainted = true;
  return tainted;
}

/** Learns whether a frame's first draw to a target replaces all of it. Returns whether that repairs lost content. */
function repairs(context: Context, target: Surface, link: Link, taintedInputs: boolean): boolean {
  if (target.tainted && !taintedInputs && !target.relied) return drawRepairs(context, target);
  // It stays wrong, but now only through its inputs.
  if (target.loss && target.overdrawn) target.loss.outstanding = false;
  const measured = measuredWith.get(target);
  // Another program may be a brush where the last was a fill.
  const isOutdated =
    !measured || (measured.source !== link.source && context.clock.frameStart - measured.at > REMEASURE_MS);
  if (isOutdated && target.streak > 1 && (context.protecting || inspectionOf(context).coverage)) {
    measuredWith.set(target, { source: link.source, at: context.clock.frameStart });
    estimateCoverage(context, target, !context.protecting);
  } else if (!measured && !mayCover(context, target)) target.overdrawn = false;
  return false;
}

/** Returns whether what it writes is tainted. */
function noteImages(context: Context, link: Link, view: number, recording: boolean, taintedInputs: boolean): boolean {
  const framebuffer = framebuffersOf(context).drawFramebuffer;
  const depth = isEnabled(context, GL.DEPTH_TEST) ? surfaceAt(context, framebuffer, DEPTH_SLOT, view) : undefined;
  const stencil = isEnabled(context, GL.STENCIL_TEST)
    ? surfaceAt(context, framebuffer, STENCIL_SLOT, view)?.stencilHalf
    : undefined;
  let tainted = taintedInputs;
  if (depth?.rely()) tainted = true;
  if (stencil?.rely()) tainted = true;
  // Unless every draw is looked at, a later one may write depth unseen.
  const keepsDepth = recording && !depth?.dirty && slotFor(context, 'depthMask')?.args[0] === 0;
  if (depth && keepsDepth) testedOnly.push(depth);
  else if (depth) noteWrite(depth, false, tainted);
  // Some engines never turn the test off. What no draw changes needs no copy, which WebGL 1 could not take.
  if (stencil && (stencil.dirty || writesStencil(context))) noteWrite(stencil, false, tainted);
  else if (stencil && recording) testedOnly.push(stencil);

  let covers = false;
  for (let index = 0; index < drawBufferCount(context); index++) {
    const target = colorTarget(context, index, view);
    if (!target) continue;
    const uncleared =
      !index && !depth && !stencil && viewsOf(framebuffer) === 1 && target.writtenFrame !== context.clock.frame;
    if (uncleared) covers = repairs(context, target, link, tainted);
    const box = framebuffer && recording ? drawnBox(context) : undefined;
    if (box) boxed.push(target);
    noteWrite(target, covers && writesEveryChannel(context, index), tainted, box);
  }
  return tainted;
}

function drawBindings(captures: boolean, tested: Content[]): Binding[] {
  return [...tested.map(reading), drawFramebuffer, vertices, program, ...(captures ? [capture] : []), state];
}

/** For the first draw of a frame, and the first after an upload. */
function noteDrawFrame(context: Context): void {
  const memory = memoryOf(context);
  const { frame } = context.clock;
  countDrawFrame(memory, frame);
  if (memory.loadFrame === frame) for (const texture of unitsOf(context).textures) if (texture) texture.loadFrame = 0;
}

/** Marks what a draw writes. After the first of a frame's draws to a target, `drawReady` lets the rest skip this. */
function noteDraw(context: Context): void {
  const { clock } = context;
  const { current } = programsOf(context);
  const link = current?.link;
  if (context.fast.drawReady || !current || !link?.linked) return;
  noteDrawFrame(context);
  const inspection = inspectionOf(context);
  const framebuffer = framebuffersOf(context).drawFramebuffer;
  const { feedback } = feedbacksOf(context);
  const { capturing, advanced } = feedback;
  const rasterizes = !isEnabled(context, GL.RASTERIZER_DISCARD);
  const first = capturing ? feedback.buffers[0]?.buffer?.content : framebuffer && colorTarget(context, 0, 0);
  const recording = !!first && mayRecord(first);
  const tracing = copiesOf(context).taintedInputs > 0 || inspection.untilFrame >= clock.frame || inspection.draws > 0;
  if (inspection.draws) inspection.draws--;
  if (tracing) drew.notify(context, current);
  let tainted = (tracing || recording) && useInputs(context, link, tracing);

  if (capturing) {
    if (tracing && context.asksBindings) useCapturedInputs(context, link);
    feedback.advance();
    for (const range of feedback.buffers) {
      if (range?.buffer)
        noteWrite(range.buffer.content, false, tainted, range.size ? byteRange(range.offset, range.size) : undefined);
    }
  }
  if (rasterizes && !framebuffer) beginPicture(context);
  for (let view = rasterizes ? viewsOf(framebuffer) - 1 : -1; view >= 0; view--) {
    tainted = noteImages(context, link, view, recording, tainted);
  }
  const recorded = recordCall(context, () => (capturing && advanced ? null : drawBindings(capturing, testedOnly)));
  const repeatable = !tracing && !tainted && !recorded && !testedOnly.length;
  if (repeatable) noteUnseenWrites(boxed);
  context.fast.noteDraw(repeatable, testsOf(context));
  testedOnly.length = boxed.length = 0;
}

const DRAW_METHODS = [
  'drawArrays',
  'drawElements',
  'drawRangeElements',
  'drawArraysInstanced',
  'drawElementsInstanced',
  'drawArraysInstancedBaseInstance',
  'drawElementsInstancedBaseVertexBaseInstance',
  'multiDrawArrays',
  'multiDrawElements',
  'multiDrawArraysInstanced',
  'multiDrawElementsInstanced',
  'multiDrawArraysInstancedBaseInstance',
  'multiDrawElementsInstancedBaseVertexBaseInstance',
];

export const drawCalls: CallTable = Object.fromEntries(
  DRAW_METHODS.map((name) => [name, command('', undefined, { prepare: noteDraw, tier: 'draw', role: 'draw' })]),
);
