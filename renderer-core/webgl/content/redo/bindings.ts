import * as GL from '../../gl/constants.ts';
import type { Link } from '../../gl/link.ts';
import { type Buffer, type BufferRange, buffersOf, isInConflict } from '../../shadow/buffers.ts';
import { type Content, copiesOf } from '../../shadow/content.ts';
import { attachmentPoint, type Framebuffer, framebuffersOf, surfaceAt } from '../../shadow/framebuffers.ts';
import { drawingBufferOf } from '../../shadow/picture.ts';
import { programsOf } from '../../shadow/programs.ts';
import type { Revision } from '../../shadow/redo-log.ts';
import { applySampling, samplersOf } from '../../shadow/samplers.ts';
import { glStateOf, resetPipeline, resetPixelStore, type StateSlot } from '../../shadow/state.ts';
import type { TextureSurface } from '../../shadow/texture-levels.ts';
import { type Shape, shapeOf } from '../../shadow/texture-shapes.ts';
import { TEXTURE_TARGETS, type Texture, unitsOf } from '../../shadow/textures.ts';
import { feedbacksOf } from '../../shadow/transform-feedback.ts';
import { vertexArraysOf } from '../../shadow/vertex-arrays.ts';
import type { Context } from '../../track/context.ts';
import type { Stage } from './stage.ts';

// Each binding takes down one part of the context as it is now, and gives the means to set that part up again.

export type SetUp = (stage: Stage) => void;

/** A step that is being taken down. */
export class Draft {
  readonly needs: Revision[] = [];
  readonly setUps: SetUp[] = [];
  bytes = 512;
  /** False once it has met something that a redo cannot bring about. */
  possible = true;

  constructor(
    readonly context: Context,
    /** What the call writes. */
    readonly written: Content[],
  ) {}

  read(content: Content): void {
    // What the call writes is a need already, unless it is wholly replaced.
    if (this.written.includes(content)) return;
    this.needs.push(copiesOf(this.context).redo.present(content));
    this.bytes += 8;
  }
}

export type Binding = (draft: Draft) => void;

const frozenSlots = new WeakMap<StateSlot, StateSlot>();

function freezeSlot(slot: StateSlot): StateSlot {
  let frozen = frozenSlots.get(slot);
  if (frozen?.order !== slot.order) {
    frozen = { ...slot, args: slot.args.slice() };
    frozenSlots.set(slot, frozen);
  }
  return frozen;
}

export const state: Binding = (draft) => {
  const slots = Array.from(glStateOf(draft.context).slots.values(), freezeSlot);
  draft.bytes += slots.length * 8;
  draft.setUps.push((stage) => {
    for (const { method, args } of slots.sort((a, b) => a.order - b.order)) stage.gl[method](...args);
    stage.afterStep(() => {
      resetPipeline(stage.context, slots);
      resetPixelStore(stage.context);
      stage.gl.pixelStorei(GL.UNPACK_ALIGNMENT, 1);
    });
  });
};

function bindFramebuffer(draft: Draft, target: number, framebuffer: Framebuffer | null): void {
  const { context } = draft;
  const { drawBuffers, readBuffer } = framebuffer?.state ?? framebuffersOf(context).defaultFramebuffer;
  const attachers: SetUp[] = [];
  framebuffer?.attachments.forEach(({ image, views }, slot) => {
    if (!image) return;
    const surface = surfaceAt(context, framebuffer, slot);
    const shape = (surface?.shape ?? null) as Shape | null;
    // Generating the levels again would undo a write to one of them.
    if (!surface || views || (surface as Partial<TextureSurface>).level?.derived) draft.possible = false;
    else attachers.push((stage) => stage.attach(target, attachmentPoint(slot), surface, shape));
  });
  draft.setUps.push((stage) => {
    const { gl } = stage;
    gl.bindFramebuffer(target, framebuffer && stage.forStep('Framebuffer'));
    for (const attach of attachers) attach(stage);
    const draws = drawBuffers && target !== GL.READ_FRAMEBUFFER;
    const reads = readBuffer !== null && target !== GL.DRAW_FRAMEBUFFER;
    if (draws) gl.drawBuffers(drawBuffers);
    if (reads) gl.readBuffer(readBuffer);
    if (draws && !framebuffer) stage.afterStep(() => gl.drawBuffers([GL.BACK]));
    if (reads && !framebuffer) stage.afterStep(() => gl.readBuffer(GL.BACK));
  });
}

export const drawFramebuffer: Binding = (draft) => {
  const { context } = draft;
  const { webgl2 } = draft.context;
  bindFramebuffer(draft, webgl2 ? GL.DRAW_FRAMEBUFFER : GL.FRAMEBUFFER, framebuffersOf(context).drawFramebuffer);
};

export const readFramebuffer: Binding = (draft) => {
  const { context } = draft;
  const { webgl2 } = draft.context;
  bindFramebuffer(draft, webgl2 ? GL.READ_FRAMEBUFFER : GL.FRAMEBUFFER, framebuffersOf(context).readFramebuffer);
};

/** A browser may refuse a blit within one framebuffer, so a redo must not make two of it. */
export const bothFramebuffers: Binding = (draft) => {
  const { drawFramebuffer: drawn, readFramebuffer: read } = framebuffersOf(draft.context);
  if (drawn === read) bindFramebuffer(draft, GL.FRAMEBUFFER, drawn);
  else for (const binding of [drawFramebuffer, readFramebuffer]) binding(draft);
};

/** Returns how to get the object that holds the buffer's bytes. */
function readBuffer(draft: Draft, buffer: Buffer): (stage: Stage) => WebGLBuffer {
  const { content } = buffer;
  const { size } = content;
  // GL refuses the call for a binding that a redo would not have.
  if (isInConflict(buffer)) draft.possible = false;
  draft.read(content);
  return (stage) => stage.buffer(buffer, size);
}

export const bufferAt =
  (target: number, buffer: Buffer): Binding =>
  (draft) => {
    const objectOn = readBuffer(draft, buffer);
    draft.setUps.push((stage) => {
      stage.gl.bindBuffer(target, objectOn(stage));
      stage.afterStep(() => stage.gl.bindBuffer(target, null));
    });
  };

function bindRange(draft: Draft, target: number, index: number, range: BufferRange | undefined): void {
  if (!range?.buffer) return;
  const { offset, size } = range;
  const objectOn = readBuffer(draft, range.buffer);
  draft.setUps.push((stage) => {
    const { gl } = stage;
    if (size) gl.bindBufferRange(target, index, objectOn(stage), offset, size);
    else gl.bindBufferBase(target, index, objectOn(stage));
    stage.afterStep(() => gl.bindBufferBase(target, index, null));
  });
}

export const vertices: Binding = (draft) => {
  const { indices, attributes } = vertexArraysOf(draft.context).vertices;
  if (indices) bufferAt(GL.ELEMENT_ARRAY_BUFFER, indices)(draft);
  attributes.forEach(({ buffer, enabled, size, type, normalized, integer, stride, offset, divisor }, index) => {
    if (!enabled) return;
    if (!buffer) draft.possible = false;
    const objectOn = buffer && readBuffer(draft, buffer);
    draft.bytes += 128;
    draft.setUps.push((stage) => {
      const { gl } = stage;
      gl.bindBuffer(GL.ARRAY_BUFFER, objectOn?.(stage) ?? null);
      if (integer) gl.vertexAttribIPointer(index, size, type, stride, offset);
      else gl.vertexAttribPointer(index, size, type, normalized, stride, offset);
      gl.enableVertexAttribArray(index);
      if (divisor) gl.vertexAttribDivisor(index, divisor);
      stage.afterStep(() => {
        gl.bindBuffer(GL.ARRAY_BUFFER, null);
        gl.vertexAttribPointer(index, 4, GL.FLOAT, false, 0, 0);
        gl.disableVertexAttribArray(index);
        if (divisor) gl.vertexAttribDivisor(index, 0);
      });
    });
  });
};

/** Reads every image that sampling can reach. Returns whether that includes generated levels. */
function readSampled(draft: Draft, texture: Texture, unit: number): boolean {
  const { mipmaps, levels } = texture;
  const sampler = samplersOf(draft.context)[unit];
  const deepest = texture.deepestSampled(sampler);
  const generated = !!mipmaps && mipmaps.base >= 0 && deepest > mipmaps.base;
  if (generated && (mipmaps.dirty || mipmaps.tainted)) draft.possible = false;
  if (texture.parameters.get(GL.DEPTH_STENCIL_TEXTURE_MODE_WEBGL) === GL.STENCIL_INDEX_WEBGL) draft.possible = false;
  for (const level of levels) {
    const sampled = level && level.index >= texture.baseLevel && level.index <= deepest;
    if (!sampled && !(generated && level?.index === mipmaps.base)) continue;
    if (level.derived) draft.possible &&= level.surfaces.every((surface) => !surface.origin);
    else {
      for (let layer = 0; layer < level.depth; layer++) {
        const surface = level.surfaceAt(layer);
        if (surface) draft.read(surface);
      }
    }
  }
  return generated;
}

function sampling(draft: Draft, texture: Texture, unit: number): SetUp {
  const generated = readSampled(draft, texture, unit);
  const shape = shapeOf(texture);
  const parameters = new Map(texture.parameters);
  draft.bytes += 512;
  return (stage) => stage.sample(shape, parameters, generated);
}

function bindTexture(draft: Draft, unit: number, target: number): void {
  const { textures } = unitsOf(draft.context);
  const samplers = samplersOf(draft.context);
  const texture = textures[unit * 4 + TEXTURE_TARGETS.indexOf(target)];
  const sample = texture && sampling(draft, texture, unit);
  const parameters = samplers[unit] && [...samplers[unit].parameters];
  draft.setUps.push((stage) => {
    const { gl } = stage;
    gl.activeTexture(GL.TEXTURE0 + unit);
    // The rebuild has left textures bound.
    if (sample) sample(stage);
    else gl.bindTexture(target, null);
    if (parameters) {
      const sampler = stage.forStep('Sampler');
      applySampling(stage.context, sampler, parameters);
      gl.bindSampler(unit, sampler);
    }
    stage.afterStep(() => {
      gl.activeTexture(GL.TEXTURE0 + unit);
      gl.bindTexture(target, null);
      gl.activeTexture(GL.TEXTURE0);
    });
  });
}

/** The program, with its uniforms and all that they point to. */
export const program: Binding = (draft) => {
  const { context } = draft;
  const link = programsOf(context).current?.link as Link;
  const source = link.running;
  const uniforms = Array.from(link.uniforms.values(), (uniform) => ({ uniform, values: uniform.values.slice() }));
  const blocks = link.blocks.map(({ name, binding }) => ({ name, binding }));
  for (const { values } of uniforms) draft.bytes += 128 + values.byteLength;
  for (const { binding } of blocks)
    bindRange(draft, GL.UNIFORM_BUFFER, binding, buffersOf(context).uniformRanges[binding]);
  for (const { values, type } of link.samplers) for (const unit of values) bindTexture(draft, unit, type.target);
  draft.setUps.push((stage) => {
    const { gl } = stage;
    const { object, locationOf } = stage.useProgram(link, source);
    for (const { uniform, values } of uniforms) uniform.send(gl, locationOf(uniform.name), values);
    for (const { name, binding } of blocks) {
      const index = gl.getUniformBlockIndex(object, name);
      if (index !== GL.INVALID_INDEX) gl.uniformBlockBinding(object, index, binding);
    }
  });
};

/** A capture can only be begun again from the start of its buffers, so this is for its first draw. */
export const capture: Binding = (draft) => {
  const { buffers, primitive } = feedbacksOf(draft.context).feedback;
  for (const [index, range] of buffers.entries()) bindRange(draft, GL.TRANSFORM_FEEDBACK_BUFFER, index, range);
  draft.setUps.push((stage) => {
    stage.gl.beginTransformFeedback(primitive);
    stage.afterStep(() => stage.gl.endTransformFeedback());
  });
};

/** The texture that a copy writes. */
export const copyTarget =
  ({ level: { texture, derived } }: TextureSurface): Binding =>
  (draft) => {
    const shape = shapeOf(texture);
    if (derived) draft.possible = false;
    draft.setUps.push((stage) => {
      stage.bindTexture(shape);
      stage.afterStep(() => stage.gl.bindTexture(texture.target, null));
    });
  };

/** What the call reads besides its bindings. Undefined stands for something that a redo cannot have. */
export const reading =
  (content: Content | undefined): Binding =>
  (draft) => {
    const { picture } = drawingBufferOf(draft.context);
    // The browser wipes a drawing buffer when it presents it, and does not say when that is.
    const mayBeWiped =
      content === picture &&
      picture.mayBeWiped &&
      !!picture.origin &&
      picture.writtenFrame !== draft.context.clock.frame;
    if (!content || mayBeWiped || draft.written.includes(content)) draft.possible = false;
    else draft.read(content);
  };
