import { withinBudget } from '../../memory/copy-budget.ts';
import { areaOf, type Box, contains } from '../gl/box.ts';
import * as GL from '../gl/constants.ts';
import { type Format, imageBytes, isDepthOrStencil } from '../gl/formats.ts';
import { pixelBytes } from '../gl/pixel-types.ts';
import type { Context } from '../track/context.ts';
import { Content, type Copy } from './content.ts';
import type { Digests } from './digests.ts';
import type { Patch, Rows } from './patches.ts';
import type { Revision } from './redo-log.ts';
import type { Resource } from './resource.ts';

/** Once patches take this much more than the image would, one readback replaces them all. */
const MAX_OVERLAP = 1.1;
/** What a patch costs beyond its pixels, in memory and in a rebuild's time. */
const PATCH_OVERHEAD = 256;
/** How far back a new patch looks for ones that it hides. */
const SEARCH_DEPTH = 128;

const ATTACHMENT_POINTS: Record<number, number | undefined> = {
  [GL.DEPTH_COMPONENT]: GL.DEPTH_ATTACHMENT,
  [GL.DEPTH_STENCIL]: GL.DEPTH_STENCIL_ATTACHMENT,
  [GL.STENCIL_INDEX8]: GL.STENCIL_ATTACHMENT,
};

/** Where a framebuffer of ours takes an image of this format. */
export const attachmentPointOf = ({ layout }: Format): number => ATTACHMENT_POINTS[layout] ?? GL.COLOR_ATTACHMENT0;

/** One 2D image: a texture's level, face or layer, a renderbuffer, or the drawing buffer. */
export abstract class Surface extends Content implements Box {
  readonly x = 0;
  readonly y = 0;
  /** Uploading these in order gives the image. */
  patches: Patch[] = [];
  /** Those of the image that the patches give, where they are known. */
  digests: Digests | undefined;
  private stencil: Content | undefined;

  constructor(
    context: Context,
    owner: Resource | null,
    readonly format: Format,
    readonly width: number,
    readonly height: number,
  ) {
    super(context, owner);
  }

  override get scratch(): boolean {
    return isDepthOrStencil(this.format);
  }

  override get saveable(): boolean {
    return !this.scratch && !this.format.compressed;
  }

  override get bytes(): number {
    return imageBytes(this.format, this.width, this.height);
  }

  override get isTestBuffer(): boolean {
    return isDepthOrStencil(this.format);
  }

  get attachmentPoint(): number {
    return attachmentPointOf(this.format);
  }

  /** Whether a blit can fill it. If not, it takes a draw. */
  get takesBlit(): boolean {
    return this.context.webgl2;
  }

  get stencilHalf(): Content {
    this.stencil ??= new StencilHalf(this);
    return this.stencil;
  }

  /** Whether what lies under the patches is all zeros. */
  protected get blank(): boolean {
    return true;
  }

  protected override dropCopy(): void {
    this.patches = [];
    this.digests = undefined;
  }

  get hasBlankCopy(): boolean {
    return this.blank && !this.isTestBuffer && !this.patches.length;
  }

  override freeze(): Copy {
    return { bytes: this.copyBytes, patches: this.patches.slice() };
  }

  /** Only the top patch is ever written into. */
  protected override unshare(): void {
    const top = this.patches.pop();
    if (top) this.patches.push(top.data ? { ...top, data: top.data.slice() } : top);
  }

  /** An upload has changed part of an image that held `before`. */
  recordPatch(_before: Revision, _patch: Patch): void {}

  /** Whether the budget allows a snapshot of this part. If not, the copy is given up. */
  hasRoomFor(box: Box): boolean {
    const kept = contains(box, this) ? 0 : this.copyBytes;
    const bytes = kept + box.width * box.height * 4;
    return !this.overBudget && (withinBudget(this.context.host, bytes - this.copyBytes) || this.reserve(bytes));
  }

  /** Adds a patch on top. False if the budget has no room for it. */
  add(patch: Patch): boolean {
    const { patches } = this;
    const covers = contains(patch, this);
    this.digests?.forget(patch);
    let bytes = this.copyBytes + patch.bytes;
    for (
      let index = patches.length - 1, end = covers ? 0 : patches.length - SEARCH_DEPTH;
      index >= 0 && index >= end;
      index--
    ) {
      if (contains(patch, patches[index])) bytes -= patches.splice(index, 1)[0].bytes;
    }
    if (!this.reserve(bytes)) return false;
    patches.push(patch);
    if (bytes + (patches.length - 1) * PATCH_OVERHEAD > this.bytes * MAX_OVERLAP && patches.length > 1) this.saveSoon();
    return true;
  }

  /** Copies an upload from an array, into the top patch where that can take it. */
  writeRows(box: Box, rows: Rows): void {
    const covers = contains(box, this);
    const before = covers ? null : this.revision;
    this.noteUpload(covers);
    if (!this.context.protecting || this.overBudget) return;
    const { layout, type, premultiply } = rows;
    let patch = this.patches[this.patches.length - 1] as Patch | undefined;
    const alike = patch?.data && patch.layout === layout && patch.type === type && patch.premultiply === premultiply;
    if (!patch || !alike || !contains(patch, box)) {
      // The first patch takes the whole image, so that an atlas's later ones all merge into it.
      patch = this.patchFor(!patch && this.blank ? this : box, rows);
      if (!this.add(patch)) return;
    }
    this.copyRows(patch, box, rows);
    this.digests?.forget(box);
    if (!before) return;
    const own = this.patchFor(box, rows);
    this.copyRows(own, box, rows);
    this.recordPatch(before, own);
  }

  private patchFor({ x, y, width, height }: Box, { layout, type, premultiply }: Rows): Patch {
    const { format } = this;
    const bytes = format.compressed ? imageBytes(format, width, height) : width * height * pixelBytes(layout, type);
    return { x, y, width, height, layout, type, premultiply, bytes };
  }

  private copyRows(patch: Patch, box: Box, { source, start, stride, flip, layout, type }: Rows): void {
    const { blockWidth, blockHeight, compressed } = this.format;
    const unit = compressed ? this.format.bytes : pixelBytes(layout, type);
    patch.data ??= new Uint8Array(patch.bytes);
    const { data } = patch;
    const rowBytes = Math.ceil(box.width / blockWidth) * unit;
    const patchStride = Math.ceil(patch.width / blockWidth) * unit;
    const count = Math.ceil(box.height / blockHeight);
    const first = ((box.y - patch.y) / blockHeight) * patchStride + ((box.x - patch.x) / blockWidth) * unit;
    if (!flip && stride === rowBytes && patchStride === rowBytes) {
      const length = compressed && contains(box, this) ? patch.bytes : rowBytes * count;
      data.set(length === source.length ? source : source.subarray(start, start + length), first);
      return;
    }
    for (let row = 0; row < count; row++) {
      const from = start + stride * (flip ? count - 1 - row : row);
      data.set(source.subarray(from, from + rowBytes), first + row * patchStride);
    }
  }

  override get extent(): Box {
    return this;
  }

  override get unsavedParts(): Box[] | undefined {
    return this.ifTheyFit(super.unsavedParts);
  }

  /** Parts go on top of the patches, which must be bytes and must not pile up. */
  ifTheyFit(parts: Box[] | undefined): Box[] | undefined {
    if (!parts || this.patches.some(({ snapshot }) => snapshot)) return undefined;
    const staying = this.patches.filter((patch) => !parts.some((part) => contains(part, patch)));
    const sizes = [...staying.map(({ bytes }) => bytes), ...parts.map((part) => areaOf(part) * this.format.bytes)];
    const total = sizes.reduce((sum, bytes) => sum + bytes + PATCH_OVERHEAD, 0);
    return total <= this.bytes * MAX_OVERLAP ? parts : undefined;
  }

  /** Takes a readback of the box into the copy. */
  keep(type: number, data: Uint8Array, { x, y, width, height }: Box = this): boolean {
    const { layout } = this.format;
    return this.add({ x, y, width, height, layout, type, premultiply: false, bytes: data.length, data });
  }
}

/**
 * The stencil part of an image. It cannot be read, but a draw can show that it is all zeros, as it is between the
 * frames of a renderer that fills paths and never clears.
 */
export class StencilHalf extends Content {
  constructor(readonly surface: Surface) {
    super(surface.context, surface.owner);
  }

  override get isTestBuffer(): boolean {
    return true;
  }

  override get shape(): object | null {
    return this.surface.shape;
  }

  override get saveable(): boolean {
    const { layout } = this.surface.format;
    const hasStencil = layout === GL.DEPTH_STENCIL || layout === GL.STENCIL_INDEX8;
    return this.context.webgl2 && this.owner?.kind === 'renderbuffer' && hasStencil;
  }
}
