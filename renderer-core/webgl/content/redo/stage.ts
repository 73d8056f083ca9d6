import { contains } from '../../gl/box.ts';
import * as GL from '../../gl/constants.ts';
import { type Driver, tryCall } from '../../gl/driver.ts';
import { isDepthOrStencil, isInteger } from '../../gl/formats.ts';
import { deleteQuietly, type Link, type LinkSource, linkFrom } from '../../gl/link.ts';
import { pixelBytes } from '../../gl/pixel-types.ts';
import { type Buffer, BufferContent } from '../../shadow/buffers.ts';
import type { Content, Copy } from '../../shadow/content.ts';
import { generateLevels } from '../../shadow/mipmaps.ts';
import { type Patch, uploadPatch } from '../../shadow/patches.ts';
import { paint } from '../../shadow/quad.ts';
import type { Revision } from '../../shadow/redo-log.ts';
import type { Renderbuffer, RenderbufferSurface } from '../../shadow/renderbuffers.ts';
import { StencilHalf, type Surface } from '../../shadow/surface.ts';
import { fixStorage, TextureSurface } from '../../shadow/texture-levels.ts';
import { type Shape, shapeOf } from '../../shadow/texture-shapes.ts';
import { applyParameters } from '../../shadow/textures.ts';
import type { Context } from '../../track/context.ts';

/** The GL object that a redo uses for one resource: the page's own if that still fits, else a temporary one. */
interface Home {
  /** Null for the drawing buffer. */
  object: object | null;
  isPages: boolean;
  /** What the redo has put into each part. */
  holds: Map<Content, Revision | null>;
  /** For a buffer. */
  size?: number;
  /** For a texture. */
  shape?: Shape;
  mipsOutdated?: boolean;
}

interface StagedProgram {
  object: WebGLProgram;
  locationOf(name: string): WebGLUniformLocation | null;
}

const imageOf = (content: Content): Surface =>
  content instanceof StencilHalf ? content.surface : (content as Surface);
const bufferTarget = ({ holdsIndices }: Buffer): number => (holdsIndices ? GL.ELEMENT_ARRAY_BUFFER : GL.ARRAY_BUFFER);

/** Where steps are made again: a context in mid-rebuild, whose images and buffers hold what our copies do. */
export class Stage {
  readonly gl: Driver;
  /** A step was taken down from a call that throws. */
  threw = false;
  private readonly homes = new Map<object, Home>();
  private readonly programs = new Map<LinkSource, StagedProgram>();
  private readonly stepUndos: (() => void)[] = [];
  private readonly temporaries: [kind: string, object: object][] = [];

  constructor(readonly context: Context) {
    this.gl = context.gl;
  }

  /** Makes a step's own call. */
  call(method: string, args: unknown[]): void {
    if (!tryCall(this.gl, method, args)) this.threw = true;
  }

  afterStep(undo: () => void): void {
    this.stepUndos.push(undo);
  }

  endStep(): void {
    for (const undo of this.stepUndos.splice(0).reverse()) undo();
  }

  forStep(kind: 'Framebuffer' | 'Sampler'): object {
    const object = this.gl[`create${kind}`]();
    this.afterStep(() => deleteQuietly(this.gl, `delete${kind}`, object));
    return object;
  }

  private temporary(kind: string): object {
    const object = this.gl[`create${kind}`]();
    this.temporaries.push([kind, object]);
    return object;
  }

  private addHome(key: object, object: object | null, isPages: boolean, more?: Partial<Home>): Home {
    const home = { object, isPages, holds: new Map(), ...more };
    this.homes.set(key, home);
    return home;
  }

  private bufferHome(buffer: Buffer): Home {
    const { freed, backing, content } = buffer;
    return (
      this.homes.get(buffer) ??
      this.addHome(buffer, freed ? this.temporary('Buffer') : backing, !freed, { size: freed ? -1 : content.size })
    );
  }

  /** It leaves the texture bound. */
  private textureHome(shape: Shape): Home {
    const { texture, immutable, levels } = shape;
    const known = this.homes.get(shape);
    const isPages = !texture.freed && shapeOf(texture) === shape;
    const home =
      known ?? this.addHome(shape, isPages ? texture.backing : this.temporary('Texture'), isPages, { shape });
    this.gl.bindTexture(texture.target, home.object);
    if (known) return home;
    home.mipsOutdated = !isPages || !!texture.mipmaps?.dirty;
    if (!isPages && immutable) fixStorage(this.gl, texture.target, immutable, levels[0]);
    else if (!isPages) for (const level of levels) level?.specify(this.gl);
    return home;
  }

  private renderbufferHome(surface: RenderbufferSurface): Home {
    const owner = surface.owner as Renderbuffer | null;
    const known = this.homes.get(surface);
    if (known) return known;
    if (!owner || (!owner.freed && owner.surface === surface))
      return this.addHome(surface, owner?.backing ?? null, true);
    const home = this.addHome(surface, this.temporary('Renderbuffer'), false);
    this.gl.bindRenderbuffer(GL.RENDERBUFFER, home.object);
    surface.specify(this.gl);
    return home;
  }

  private homeOf(content: Content, shape: Shape | null): Home {
    if (content instanceof BufferContent) return this.bufferHome(content.owner as Buffer);
    if (!shape) return this.renderbufferHome(imageOf(content) as RenderbufferSurface);
    // Only a new home needs binding, and a step's own bindings may be in place by now.
    const known = this.homes.get(shape);
    const home = known ?? this.textureHome(shape);
    if (!known) this.gl.bindTexture(shape.texture.target, null);
    return home;
  }

  /** The buffer's object, at the size that the step knew. */
  buffer(buffer: Buffer, size: number): WebGLBuffer {
    const home = this.bufferHome(buffer);
    if (home.size !== size) this.fillBuffer(buffer, home, { bytes: 0, size, patches: [] });
    return home.object as WebGLBuffer;
  }

  private fillBuffer(buffer: Buffer, home: Home, { store, size = 0 }: Copy): void {
    const { gl } = this;
    const target = bufferTarget(buffer);
    gl.bindBuffer(target, home.object);
    gl.bufferData(target, (store?.subarray(0, size) ?? size) as Uint8Array, buffer.usage || GL.STATIC_DRAW);
    gl.bindBuffer(target, null);
    home.size = size;
    home.holds.set(buffer.content, null);
  }

  writeBuffer(buffer: Buffer, offset: number, bytes: Uint8Array): void {
    const target = bufferTarget(buffer);
    this.gl.bindBuffer(target, this.bufferHome(buffer).object);
    this.gl.bufferSubData(target, offset, bytes);
    this.gl.bindBuffer(target, null);
  }

  bindTexture(shape: Shape): void {
    this.textureHome(shape);
  }

  /** Binds a texture to be sampled as it was. */
  sample(shape: Shape, parameters: Map<number, number>, generated: boolean): void {
    const { texture, mips } = shape;
    const home = this.textureHome(shape);
    if (generated && mips && home.mipsOutdated) {
      generateLevels(this.context, texture.target, mips);
      home.mipsOutdated = false;
    }
    applyParameters(this.gl, texture, parameters);
  }

  writeTexture({ level, layer }: TextureSurface, shape: Shape, patches: Patch[]): void {
    this.textureHome(shape);
    for (const patch of patches) uploadPatch(this.context, level.target, level.index, layer, patch);
    this.gl.bindTexture(shape.texture.target, null);
  }

  attach(target: number, point: number, surface: Surface, shape: Shape | null): void {
    const { gl } = this;
    const { object } = this.homeOf(surface, shape);
    if (!(surface instanceof TextureSurface)) gl.framebufferRenderbuffer(target, point, GL.RENDERBUFFER, object);
    else if (surface.layer < 0)
      gl.framebufferTexture2D(target, point, surface.level.target, object, surface.level.index);
    else gl.framebufferTextureLayer(target, point, object, surface.level.index, surface.layer);
  }

  useProgram(link: Link, source: LinkSource): StagedProgram {
    const { gl } = this;
    let staged = this.programs.get(source);
    if (!staged) {
      const object = this.temporary('Program');
      const locations = new Map<string, WebGLUniformLocation | null>();
      linkFrom(gl, object, link.pinned(source));
      const locationOf = (name: string): WebGLUniformLocation | null => {
        if (!locations.has(name)) locations.set(name, gl.getUniformLocation(object, name));
        return locations.get(name) ?? null;
      };
      staged = { object, locationOf };
      this.programs.set(source, staged);
    }
    gl.useProgram(staged.object);
    return staged;
  }

  /** Puts a revision into its home, unless it is there. A depth or stencil image that is unknown starts blank. */
  load(revision: Revision): void {
    const { content, copy } = revision;
    const shape = revision.shape as Shape | null;
    const home = this.homeOf(content, shape);
    const held = home.holds.has(content) ? home.holds.get(content) : home.isPages && content.copiedRevision;
    if (held === revision) return;
    this.fill(content, shape, home, copy ?? { bytes: 0, patches: [] });
    home.holds.set(content, revision);
    home.mipsOutdated = true;
  }

  /** A step that is kept for one of its targets may have drawn on another from nothing, so a checkpoint goes first. */
  noteMade(revision: Revision): void {
    const home = this.homeOf(revision.content, revision.shape as Shape | null);
    home.holds.set(revision.content, revision.copy ? null : revision);
    home.mipsOutdated = true;
  }

  private fill(content: Content, shape: Shape | null, home: Home, copy: Copy): void {
    if (content instanceof BufferContent) this.fillBuffer(content.owner as Buffer, home, copy);
    else if (shape && content instanceof TextureSurface && !content.scratch) {
      const covered = copy.patches.some((patch) => contains(patch, content));
      this.writeTexture(content, shape, covered ? copy.patches : [zeros(content), ...copy.patches]);
    } else if (shape && copy.patches.length) this.writeTexture(content as TextureSurface, shape, copy.patches);
    else this.fillAttachment(content, shape, copy.patches);
  }

  private fillAttachment(content: Content, shape: Shape | null, patches: Patch[]): void {
    const { gl, context } = this;
    const surface = imageOf(content);
    const depthOrStencil = isDepthOrStencil(surface.format);
    gl.bindFramebuffer(GL.FRAMEBUFFER, surface.owner && this.forStep('Framebuffer'));
    if (surface.owner) this.attach(GL.FRAMEBUFFER, surface.attachmentPoint, surface, shape);
    // `clear` refuses an integer image.
    if (patches.length || isInteger(surface.format)) paint(context, surface, patches);
    else
      gl.clear(
        content !== surface ? GL.STENCIL_BUFFER_BIT : depthOrStencil ? GL.DEPTH_BUFFER_BIT : GL.COLOR_BUFFER_BIT,
      );
  }

  /** Leaves the page's objects as the shadow has them, apart from the revisions that were to be made. */
  close(made: Set<Revision | null>): void {
    const { gl } = this;
    this.endStep();
    for (const home of this.homes.values()) {
      const { isPages, holds, shape = null } = home;
      if (!isPages) continue;
      for (const [content, revision] of [...holds]) {
        const isRight = revision && (made.has(revision) || revision === content.copiedRevision);
        if (!isRight) this.fill(content, shape, home, content.freeze());
      }
      if (shape) this.closeTexture(shape, holds.size > 0);
    }
    this.endStep();
    gl.useProgram(null);
    for (const [kind, object] of this.temporaries) deleteQuietly(gl, `delete${kind}`, object);
  }

  private closeTexture(shape: Shape, written: boolean): void {
    const { texture, mips, levels } = shape;
    this.textureHome(shape);
    if (written && mips) {
      generateLevels(this.context, texture.target, mips);
      for (const level of levels) if (level?.derived) level.restore(this.gl);
    }
    applyParameters(this.gl, texture, texture.parameters);
    this.gl.bindTexture(texture.target, null);
  }
}

function zeros({ width, height, format, bytes }: Surface): Patch {
  const { layout, types, compressed } = format;
  const type = types[0] ?? 0;
  const data = new Uint8Array(compressed ? bytes : width * height * pixelBytes(layout, type));
  return { x: 0, y: 0, width, height, layout, type, premultiply: false, bytes: data.length, data };
}
