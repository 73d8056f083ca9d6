import { type CallTable, command } from '../calls/call.ts';
import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import { notify } from '../host.ts';
import { noteDrawFrame } from '../memory/state.ts';
import {
  colorTarget,
  DEPTH_SLOT,
  drawBufferCount,
  STENCIL_SLOT,
  surfaceAt,
  viewsOf,
} from '../resources/framebuffers.ts';
import type { Link } from '../resources/link.ts';
import { isEnabled } from '../resources/state.ts';
import { TEXTURE_TARGETS } from '../resources/textures.ts';
import type { Uniform } from '../resources/uniforms.ts';
import type { Content } from './content.ts';
import { drawRepairs, estimateCoverage, writesEveryChannel } from './coverage.ts';
import { beginPicture } from './picture.ts';

/** Returns whether the input is tainted, and notes content that one frame hands to the next. */
function use(context: Context, content: Content | undefined): boolean {
  if (!content) return false;
  const { clock, shadow } = context;
  const carried = content.dirty && content.streak > 1 && content.writtenFrame !== clock.frame;
  if (carried && (shadow.drawFramebuffer || shadow.feedback.capturing)) content.fedBack = true;
  return content.rely();
}

function useTextures(context: Context, { values, type }: Uniform): boolean {
  const { textures, samplers } = context.shadow;
  let tainted = false;
  for (let element = 0; element < values.length; element++) {
    const unit = values[element];
    const texture = textures[unit * 4 + TEXTURE_TARGETS.indexOf(type.target)];
    if (!texture) continue;
    notify('sampled', context, texture);
    const contents = texture.contents();
    for (let index = 0; index < contents.length; index++) {
      const content = contents[index];
      const matters = (content.dirty || content.tainted) && texture.samples(content, samplers[unit]);
      if (matters && use(context, content)) tainted = true;
    }
  }
  return tainted;
}

/** It runs too seldom for the engine to optimise it, so iterators would be garbage. */
function useInputs(context: Context, { blocks, samplers }: Link): boolean {
  const { vertices, uniformBuffers } = context.shadow;
  let tainted = use(context, vertices.indices?.content);
  for (let index = 0; index < vertices.attributes.length; index++) {
    const attribute = vertices.attributes[index];
    if (attribute?.enabled && use(context, attribute.buffer?.content)) tainted = true;
  }
  for (let index = 0; index < blocks.length; index++) {
    if (use(context, uniformBuffers[blocks[index].binding]?.buffer?.content)) tainted = true;
  }
  for (let index = 0; index < samplers.length; index++) if (useTextures(context, samplers[index])) tainted = true;
  return tainted;
}

/** Marks what a draw writes. After the first of a frame's draws to a target, `drawReady` lets the rest skip this. */
function noteDraw(context: Context): void {
  const { shadow, clock } = context;
  if (context.drawReady || !shadow.program?.link?.linked) return;
  noteDrawFrame(context);
  const { drawFramebuffer: framebuffer, feedback } = shadow;
  const tracing = shadow.taintedInputs > 0 || clock.inspectUntil >= clock.frame || clock.drawsToInspect > 0;
  if (clock.drawsToInspect) clock.drawsToInspect--;
  if (tracing) notify('drew', context, shadow.program);
  let tainted = tracing && useInputs(context, shadow.program.link);

  if (feedback.capturing) {
    feedback.advanced = true;
    for (const range of feedback.buffers) range?.buffer?.content.noteGpuWrite(false, tainted);
  }
  if (!isEnabled(context, GL.RASTERIZER_DISCARD)) {
    if (!framebuffer) beginPicture(context);
    for (let view = viewsOf(framebuffer) - 1; view >= 0; view--) {
      const depth = isEnabled(context, GL.DEPTH_TEST) ? surfaceAt(context, framebuffer, DEPTH_SLOT, view) : undefined;
      const stencil = isEnabled(context, GL.STENCIL_TEST)
        ? surfaceAt(context, framebuffer, STENCIL_SLOT, view)?.stencilHalf
        : undefined;
      if (depth?.rely()) tainted = true;
      if (stencil?.rely()) tainted = true;
      depth?.noteGpuWrite(false, tainted);
      stencil?.noteGpuWrite(false, tainted);

      let covers = false;
      for (let index = 0; index < drawBufferCount(context); index++) {
        const target = colorTarget(context, index, view);
        if (!target) continue;
        const uncleared =
          !index && !depth && !stencil && viewsOf(framebuffer) === 1 && target.writtenFrame !== clock.frame;
        if (uncleared && target.tainted && !tainted && !target.relied) {
          covers = drawRepairs(context, target);
        } else if (uncleared && target.streak > 1 && target.overdrawn === undefined) {
          if (context.protecting || context.cycle?.trial) estimateCoverage(context, target, !context.protecting);
        }
        target.noteGpuWrite(covers && writesEveryChannel(context, index), tainted);
      }
    }
  }
  context.drawReady = context.fastEpoch > 0 && !tracing && !tainted;
}

export const DRAW_METHODS = [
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
  DRAW_METHODS.map((name) => [name, command('', undefined, { prepare: noteDraw })]),
);
