import { shadowState } from '../../lifecycle/gpu.ts';
import { within } from '../../platform/values.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { always, type CallTable, command, enumQuery, plain, query, retargeting } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { isRefusedOnTrial } from '../track/errors.ts';
import { hasExtension } from '../track/extensions.ts';
import { drawingBufferOf, pictureOf } from './picture.ts';
import type { Renderbuffer } from './renderbuffers.ts';
import { backingOf, Resource, swapHold, toHandle } from './resource.ts';
import type { Surface } from './surface.ts';
import { isLayered } from './texture-levels.ts';
import { bindingTargetOf, largestSide, type Texture } from './textures.ts';

/** Attachments are kept by slot: the colour points first, then these. Only WebGL 1 has a third point of its own. */
export const DEPTH_SLOT = 16;
export const STENCIL_SLOT = 17;
const COMBINED_SLOT = 18;
const OTHER_POINTS = [GL.DEPTH_ATTACHMENT, GL.STENCIL_ATTACHMENT, GL.DEPTH_STENCIL_ATTACHMENT];

export const attachmentPoint = (slot: number): number => OTHER_POINTS[slot - DEPTH_SLOT] ?? GL.COLOR_ATTACHMENT0 + slot;

interface Attachment {
  image: Texture | Renderbuffer | null;
  /** The 2D or cube face target; 0 for a layer. */
  face: number;
  level: number;
  layer: number;
  /** For multiview; 0 otherwise. */
  views: number;
}

/** ANGLE refuses to attach one. */
const isCompressedLayer = ({ image, face, level }: Pick<Attachment, 'image' | 'face' | 'level'>): boolean =>
  image?.kind === 'texture' && !face && !!(image as Texture).levelAt(0, level)?.format.compressed;

/** Which buffers are drawn and read. The default framebuffer has this too. Null means as created. */
export class FramebufferState {
  drawBuffers: number[] | null = null;
  readBuffer: number | null = null;

  /** Writes into the framebuffer that is bound. */
  restore(gl: Driver): void {
    if (this.drawBuffers) gl.drawBuffers(this.drawBuffers);
    if (this.readBuffer !== null) gl.readBuffer(this.readBuffer);
  }
}

export class Framebuffer extends Resource {
  readonly state = new FramebufferState();
  readonly attachments: Attachment[] = [];
  views = 1;

  /** Textures that were given a compressed format after a layer was attached. A rebuild must keep that order. */
  get compressedSince(): Texture[] {
    return this.attachments.filter(isCompressedLayer).map(({ image }) => image as Texture);
  }

  attachImages(gl: Driver, compressed: boolean): void {
    gl.bindFramebuffer(GL.FRAMEBUFFER, this.backing);
    this.attachments.forEach((attachment, slot) => {
      const { image, face, level, layer, views } = attachment;
      if (!image || isCompressedLayer(attachment) !== compressed) return;
      const point = attachmentPoint(slot);
      const backing = backingOf(image);
      if (image.kind === 'renderbuffer') gl.framebufferRenderbuffer(GL.FRAMEBUFFER, point, GL.RENDERBUFFER, backing);
      else if (views) gl.framebufferTextureMultiview(GL.FRAMEBUFFER, point, backing, level, layer, views);
      else if (face) gl.framebufferTexture2D(GL.FRAMEBUFFER, point, face, backing, level);
      else gl.framebufferTextureLayer(GL.FRAMEBUFFER, point, backing, level, layer);
    });
  }

  override rebuild(gl: Driver): void {
    if (!this.everBound) return;
    this.attachImages(gl, false);
    this.state.restore(gl);
  }

  override unbind(): void {
    const { context } = this;
    const framebuffers = framebuffersOf(context);
    if (framebuffers.drawFramebuffer === this) framebuffers.drawFramebuffer = null;
    if (framebuffers.readFramebuffer === this) framebuffers.readFramebuffer = null;
  }

  override release(): void {
    for (const attachment of this.attachments.splice(0)) swapHold(attachment?.image, null);
  }
}

export const framebuffersOf = shadowState((_: Context) => ({
  drawFramebuffer: null as Framebuffer | null,
  readFramebuffer: null as Framebuffer | null,
  defaultFramebuffer: new FramebufferState(),
}));

/** Deleting an image detaches it from the bound framebuffers only. */
export function detachFromBound(image: Resource): void {
  const { drawFramebuffer, readFramebuffer } = framebuffersOf(image.context);
  for (const attachment of [...(drawFramebuffer?.attachments ?? []), ...(readFramebuffer?.attachments ?? [])]) {
    if (attachment?.image === image) attachment.image = swapHold(image, null);
  }
}

export function surfaceAt(
  context: Context,
  framebuffer: Framebuffer | null,
  slot: number,
  view = 0,
): Surface | undefined {
  if (!framebuffer) {
    const picture = drawingBufferOf(context).picture ?? pictureOf(context);
    if (slot < DEPTH_SLOT) return picture;
    return (slot === DEPTH_SLOT ? context.attributes.depth : context.attributes.stencil) ? picture.depth : undefined;
  }
  const { attachments } = framebuffer;
  const attachment = slot >= DEPTH_SLOT && !attachments[slot]?.image ? attachments[COMBINED_SLOT] : attachments[slot];
  if (!attachment?.image) return;
  const { image, face, level, layer } = attachment;
  if (image.kind === 'renderbuffer') return (image as Renderbuffer).surface ?? undefined;
  return (image as Texture).levelAt(face, level)?.surfaceAt(layer + view);
}

export const framebufferStateOf = (context: Context, framebuffer: Framebuffer | null): FramebufferState =>
  framebuffer?.state ?? framebuffersOf(context).defaultFramebuffer;

export const viewsOf = (framebuffer: Framebuffer | null): number => framebuffer?.views ?? 1;

export const drawBufferCount = (context: Context): number =>
  framebufferStateOf(context, framebuffersOf(context).drawFramebuffer).drawBuffers?.length ?? 1;

export function colorTarget(context: Context, index: number, view: number): Surface | undefined {
  const { drawFramebuffer } = framebuffersOf(context);
  if (framebufferStateOf(context, drawFramebuffer).drawBuffers?.[index] !== GL.NONE)
    return surfaceAt(context, drawFramebuffer, index, view);
}

const isTarget = ({ webgl2 }: Context, target: number): boolean =>
  target === GL.FRAMEBUFFER || (webgl2 && (target === GL.READ_FRAMEBUFFER || target === GL.DRAW_FRAMEBUFFER));

function bindFramebuffer(context: Context, target: number, framebuffer: Framebuffer | null): void {
  if (!isTarget(context, target)) return;
  if (framebuffer) framebuffer.everBound = true;
  const framebuffers = framebuffersOf(context);
  if (target !== GL.DRAW_FRAMEBUFFER) framebuffers.readFramebuffer = framebuffer;
  if (target === GL.READ_FRAMEBUFFER || framebuffers.drawFramebuffer === framebuffer) return;
  framebuffers.drawFramebuffer = framebuffer;
  context.fast.forgetDraw();
}

/** WebGL 1 has more than one only with an extension, and its limit is asked for then. */
const colorPoints = (context: Context): number =>
  context.limits.MAX_COLOR_ATTACHMENTS ??
  (hasExtension(context, 'draw_buffers') ? context.gl.getParameter(GL.MAX_COLOR_ATTACHMENTS) : 1);

function attach(
  context: Context,
  target: number,
  point: number,
  image: Attachment['image'],
  face: number,
  level: number,
  layer: number,
  views: number,
): void {
  const framebuffer =
    target === GL.READ_FRAMEBUFFER ? framebuffersOf(context).readFramebuffer : framebuffersOf(context).drawFramebuffer;
  if (!framebuffer || !isTarget(context, target) || (image && !image.everBound)) return;
  if (point === GL.DEPTH_STENCIL_ATTACHMENT && context.webgl2) {
    attach(context, target, GL.DEPTH_ATTACHMENT, image, face, level, layer, views);
    attach(context, target, GL.STENCIL_ATTACHMENT, image, face, level, layer, views);
    return;
  }
  const other = OTHER_POINTS.indexOf(point);
  const slot = other < 0 ? point - GL.COLOR_ATTACHMENT0 : DEPTH_SLOT + other;
  if (other < 0 && slot && !within(slot, 0, colorPoints(context) - 1)) return;
  framebuffer.attachments[slot] ??= { image: null, face, level, layer, views };
  const attachment = framebuffer.attachments[slot];
  attachment.image = swapHold(attachment.image, image);
  attachment.face = face;
  attachment.level = level;
  attachment.layer = layer;
  attachment.views = views;
  if (image) framebuffer.views = views || 1;
}

const isLevel = (context: Context, texture: Texture, level: number): boolean =>
  context.webgl2 || hasExtension(context, 'fbo_render_mipmap')
    ? within(level, 0, Math.log2(largestSide(context, texture.target)))
    : !level;

/**
 * Browsers depart from the specification both ways: they refuse unusual arguments of a detach, and attach the first
 * layer of a layered target. Attaching or detaching twice does no harm, so GL is asked.
 */
const isUnusualTaken = (context: Context, bySpecification: boolean): boolean =>
  context.protecting ? !isRefusedOnTrial(context) : bySpecification;

/** Where binds are not followed, a texture may be attached before we know its target. The call is taken to be valid. */
function assumeTarget(texture: Texture | null, target: number): void {
  if (texture?.context.asksBindings && !texture.target) texture.noteBound(target);
}

function attachTexture(
  context: Context,
  target: number,
  point: number,
  face: number,
  texture: Texture | null,
  level: number,
): void {
  const flat = face === GL.TEXTURE_2D || bindingTargetOf(face) === GL.TEXTURE_CUBE_MAP;
  if (flat) assumeTarget(texture, bindingTargetOf(face));
  const accepted = texture
    ? (flat && texture.target === bindingTargetOf(face) && isLevel(context, texture, level)) ||
      (isLayered(face) && isUnusualTaken(context, false))
    : (flat && !level) || isUnusualTaken(context, true);
  if (accepted) attach(context, target, point, texture, face, level, 0, 0);
}

function attachLayers(
  context: Context,
  target: number,
  point: number,
  texture: Texture | null,
  level: number,
  layer: number,
  views = 0,
): void {
  if (isCompressedLayer({ image: texture, face: 0, level })) return;
  assumeTarget(texture, GL.TEXTURE_2D_ARRAY);
  const { MAX_3D_TEXTURE_SIZE, MAX_ARRAY_TEXTURE_LAYERS } = context.limits;
  const layers =
    texture?.target === GL.TEXTURE_2D_ARRAY
      ? MAX_ARRAY_TEXTURE_LAYERS
      : texture?.target === GL.TEXTURE_3D && !views
        ? MAX_3D_TEXTURE_SIZE
        : 0;
  const accepted = texture
    ? within(layer, 0, layers - (views || 1)) && isLevel(context, texture, level)
    : (!level && !layer) || isUnusualTaken(context, true);
  if (accepted) attach(context, target, point, texture, 0, level, layer, views);
}

function drawBuffers(context: Context, list: Iterable<number>): void {
  const { drawFramebuffer } = framebuffersOf(context);
  const buffers = Array.from(list, (buffer) => buffer >>> 0);
  const accepted = drawFramebuffer
    ? buffers.length <= colorPoints(context) &&
      buffers.every((buffer, index) => !buffer || buffer === GL.COLOR_ATTACHMENT0 + index)
    : buffers.length === 1 && (!buffers[0] || buffers[0] === GL.BACK);
  if (accepted) framebufferStateOf(context, drawFramebuffer).drawBuffers = buffers;
}

function readBuffer(context: Context, buffer: number): void {
  const { readFramebuffer } = framebuffersOf(context);
  const accepted = readFramebuffer
    ? within(buffer - GL.COLOR_ATTACHMENT0, 0, colorPoints(context) - 1)
    : buffer === GL.BACK;
  if (accepted || !buffer) framebufferStateOf(context, readFramebuffer).readBuffer = buffer;
}

export const framebufferCalls: CallTable = {
  bindFramebuffer: plain('uO', bindFramebuffer),
  framebufferRenderbuffer: retargeting('uuuO', (context, target, point, kind: number, renderbuffer) => {
    if (kind === GL.RENDERBUFFER) attach(context, target, point, renderbuffer, 0, 0, 0, 0);
  }),
  framebufferTexture2D: retargeting('uuuOi', attachTexture),
  framebufferTextureLayer: retargeting('uuOii', attachLayers),
  framebufferTextureMultiview: retargeting('uuOiii', (context, target, point, texture, level, layer, views: number) => {
    if (views > 0 || !texture) attachLayers(context, target, point, texture, level, layer, views);
  }),
  drawBuffers: retargeting('.', drawBuffers),
  readBuffer: command('u', readBuffer),
  checkFramebufferStatus: query('', { waits: always }),
  getFramebufferAttachmentParameter: enumQuery('', { result: toHandle }),
};
