import { shadowState } from '../../lifecycle/gpu.ts';
import { within } from '../../platform/values.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { type Format, imageBytes } from '../gl/formats.ts';
import { type CallTable, enumQuery, plain, UNOBSERVED } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { hasExtension } from '../track/extensions.ts';
import type { Content } from './content.ts';
import { detachFromBound } from './framebuffers.ts';
import { generateLevels, type Mipmaps } from './mipmaps.ts';
import { askBinding, Resource } from './resource.ts';
import { isSampling, type Sampler, withinLimits } from './samplers.ts';
import { fixStorage, isLayered, Level, TextureSurface } from './texture-levels.ts';

export const TEXTURE_TARGETS = [GL.TEXTURE_2D, GL.TEXTURE_CUBE_MAP, GL.TEXTURE_3D, GL.TEXTURE_2D_ARRAY];
export const TEXTURE_BINDINGS = [
  GL.TEXTURE_BINDING_2D,
  GL.TEXTURE_BINDING_CUBE_MAP,
  GL.TEXTURE_BINDING_3D,
  GL.TEXTURE_BINDING_2D_ARRAY,
];
const TARGET_NAMES = ['2D', 'cube', '3D', 'array'];
const DEFAULT_MAX_LEVEL = 1000;

const faceOf = (target: number): number => {
  const face = target - GL.TEXTURE_CUBE_MAP_POSITIVE_X;
  return within(face, 0, 5) ? face : -1;
};

/** The binding that an upload's target refers to. A cube map itself is not an upload target. */
export const bindingTargetOf = (target: number): number =>
  faceOf(target) >= 0 ? GL.TEXTURE_CUBE_MAP : target === GL.TEXTURE_CUBE_MAP ? 0 : target;

export const largestSide = ({ limits }: { limits: Record<string, number> }, target: number): number =>
  target === GL.TEXTURE_CUBE_MAP
    ? limits.MAX_CUBE_MAP_TEXTURE_SIZE
    : target === GL.TEXTURE_3D
      ? limits.MAX_3D_TEXTURE_SIZE
      : limits.MAX_TEXTURE_SIZE;

export class Texture extends Resource {
  /** At hand for the fast path. */
  readonly units = unitsOf(this.context);
  /** Fixed by its first binding; 0 before that. */
  target = 0;
  /** Its place among a unit's four bindings. */
  binding = 0;
  /** The last frame that bound it. */
  usedFrame = 0;
  /** The frame that gave it its first storage, unless it then drew with it. */
  loadFrame = 0;
  /** How many levels `texStorage` gave it; 0 if it is mutable. */
  immutable = 0;
  readonly parameters = new Map<number, number>();
  /** Six to a mip level, one for each face. */
  readonly levels: Level[] = [];
  mipmaps: Mipmaps | null = null;
  private parts: Content[] = [];

  get faces(): number[] {
    return this.target === GL.TEXTURE_CUBE_MAP
      ? [0, 1, 2, 3, 4, 5].map((face) => GL.TEXTURE_CUBE_MAP_POSITIVE_X + face)
      : [this.target];
  }

  get baseLevel(): number {
    return Math.min(this.parameters.get(GL.TEXTURE_BASE_LEVEL) ?? 0, (this.immutable || DEFAULT_MAX_LEVEL) - 1);
  }

  get maxLevel(): number {
    return Math.min(
      this.parameters.get(GL.TEXTURE_MAX_LEVEL) ?? DEFAULT_MAX_LEVEL,
      (this.immutable || DEFAULT_MAX_LEVEL) - 1,
    );
  }

  /** The sum of its levels. `entry.bytes` follows it through `setBytes`. */
  get bytes(): number {
    return this.levels.reduce((sum, level) => sum + level.bytes, 0);
  }

  /** What it would take with `first`, and the mip levels below that down to `last`, specified on these faces. */
  bytesWith(
    faces: number[],
    format: Format,
    first: Pick<Level, 'index' | 'width' | 'height' | 'depth'>,
    last: number,
  ): number {
    let { bytes } = this;
    let { index, width, height, depth } = first;
    for (; index <= last; index++) {
      for (const face of faces)
        bytes += imageBytes(format, width, height) * depth - (this.levelAt(face, index)?.bytes ?? 0);
      width = width >> 1 || 1;
      height = height >> 1 || 1;
      if (this.target === GL.TEXTURE_3D) depth = depth >> 1 || 1;
    }
    return bytes;
  }

  noteBound(target: number): void {
    this.target = target;
    this.binding = TEXTURE_TARGETS.indexOf(target);
    this.everBound = true;
  }

  levelAt(target: number, index: number): Level | undefined {
    return this.levels[index * 6 + Math.max(0, faceOf(target))];
  }

  /** Specifies a level. One of the same shape is kept, so that a streamed texture reuses its copy. */
  define(target: number, index: number, format: Format, width: number, height: number, depth: number): Level {
    let level = this.levelAt(target, index);
    if (level?.format !== format || level.width !== width || level.height !== height || level.depth !== depth) {
      if (level && index === this.mipmaps?.base) this.mipmaps.abandon();
      const replaced = new Set<Content | undefined>(
        level?.surfaces.flatMap((surface) => [surface, surface.stencilHalf]),
      );
      for (const content of replaced) content?.discard();
      if (replaced.size) this.parts = this.parts.filter((part) => !replaced.has(part));
      level = new Level(this, target, index, format, width, height, depth);
      this.levels[index * 6 + Math.max(0, faceOf(target))] = level;
      this.context.fast.forgetDraw();
    }
    level.derived = false;
    return level;
  }

  adopt(content: Content): void {
    this.parts.push(content);
    if (content instanceof TextureSurface && content.format.layout === GL.DEPTH_STENCIL)
      this.parts.push(content.stencilHalf);
  }

  override contents(): Content[] {
    return this.parts;
  }

  levelChanged(level: Level): void {
    if (level.index === this.mipmaps?.base) this.mipmaps.outdate();
  }

  deepestSampled(sampler?: Sampler | null): number {
    const filter = (sampler ?? this).parameters.get(GL.TEXTURE_MIN_FILTER);
    return filter === GL.NEAREST || filter === GL.LINEAR ? this.baseLevel : this.maxLevel;
  }

  /** Whether sampling this texture can reach that part of it. */
  samples(part: Content, sampler?: Sampler | null): boolean {
    const deepest = this.deepestSampled(sampler);
    if (part instanceof TextureSurface) return within(part.level.index, this.baseLevel, deepest);
    if (part === this.mipmaps) return deepest > this.mipmaps.base;
    return this.parameters.get(GL.DEPTH_STENCIL_TEXTURE_MODE_WEBGL) === GL.STENCIL_INDEX_WEBGL;
  }

  override describe(): string {
    const level = this.levels.find(Boolean);
    const size = level ? `${level.width}x${level.height}${isLayered(this.target) ? `x${level.depth}` : ''} ` : '';
    return `${size}${this.target ? TARGET_NAMES[this.binding] : 'unused'} texture`;
  }

  override rebuild(gl: Driver): void {
    const { target, levels, immutable, mipmaps } = this;
    if (!target) return;
    gl.bindTexture(target, this.backing);
    if (immutable) fixStorage(gl, target, immutable, levels[0]);
    const base = mipmaps?.base ?? -1;
    for (const level of levels) if (level?.index <= base) level.restore(gl);
    if (mipmaps && base >= 0) generateLevels(this.context, target, mipmaps);
    for (const level of levels) if (level?.index > base) level.restore(gl);
    applyParameters(gl, this, this.parameters);
    if (target === GL.TEXTURE_3D && !immutable && !this.deleted) for (const level of levels) level?.commit(gl);
  }

  override unbind(): void {
    const { textures } = unitsOf(this.context);
    for (let index = textures.indexOf(this); index >= 0; index = textures.indexOf(this)) textures[index] = null;
    detachFromBound(this);
  }

  override release(): void {
    this.levels.length = 0;
    this.parts = [];
    this.mipmaps = null;
  }
}

/** Those that are not 0. */
const PARAMETER_DEFAULTS: Record<number, number | undefined> = {
  [GL.TEXTURE_MAG_FILTER]: GL.LINEAR,
  [GL.TEXTURE_MIN_FILTER]: GL.NEAREST_MIPMAP_LINEAR,
  [GL.TEXTURE_WRAP_S]: GL.REPEAT,
  [GL.TEXTURE_WRAP_T]: GL.REPEAT,
  [GL.TEXTURE_WRAP_R]: GL.REPEAT,
  [GL.TEXTURE_COMPARE_FUNC]: GL.LEQUAL,
  [GL.TEXTURE_MIN_LOD]: -1000,
  [GL.TEXTURE_MAX_LOD]: 1000,
  [GL.TEXTURE_MAX_LEVEL]: DEFAULT_MAX_LEVEL,
  [GL.TEXTURE_MAX_ANISOTROPY_EXT]: 1,
  [GL.DEPTH_STENCIL_TEXTURE_MODE_WEBGL]: GL.DEPTH_COMPONENT,
};

/** Gives the bound texture `values`, and the default for any other parameter that the page has set since. */
export function applyParameters(
  gl: Driver,
  { context, target, parameters }: Texture,
  values: Map<number, number>,
): void {
  for (const pname of parameters.keys()) {
    const value = withinLimits(context, pname, values.get(pname) ?? PARAMETER_DEFAULTS[pname] ?? 0);
    if (value === (value | 0)) gl.texParameteri(target, pname, value);
    else gl.texParameterf(target, pname, value);
  }
}

export const unitsOf = shadowState((_: Context) => ({
  active: 0,
  /** Four to a unit, in the order of `TEXTURE_TARGETS`. */
  textures: [] as (Texture | null)[],
}));

function bindingOf({ webgl2 }: Context, target: number): number {
  const binding = target === GL.TEXTURE_2D ? 0 : TEXTURE_TARGETS.indexOf(target);
  return binding < 2 || webgl2 ? binding : -1;
}

export const activeUnit = (context: Context): number =>
  context.asksBindings ? context.gl.getParameter(GL.ACTIVE_TEXTURE) - GL.TEXTURE0 : unitsOf(context).active;

function askTexture(context: Context, binding: number, unit: number | undefined): Texture | null {
  const active = unit === undefined ? unit : activeUnit(context);
  if (unit !== active) context.gl.activeTexture(GL.TEXTURE0 + (unit as number));
  const texture = askBinding<Texture>(context, TEXTURE_BINDINGS[binding]);
  if (unit !== active) context.gl.activeTexture(GL.TEXTURE0 + (active as number));
  texture?.noteBound(TEXTURE_TARGETS[binding]);
  return texture;
}

/** Without a unit, on the active one. */
export function boundTexture(context: Context, target: number, unit?: number): Texture | null {
  const binding = bindingOf(context, target);
  if (binding < 0) return null;
  if (context.asksBindings) return askTexture(context, binding, unit);
  const { textures, active } = unitsOf(context);
  return textures[(unit ?? active) * 4 + binding] ?? null;
}

function bindTexture(context: Context, target: number, texture: Texture | null): void {
  const { clock } = context;
  const binding = bindingOf(context, target);
  if (binding < 0 || (texture?.target && texture.target !== target)) return;
  if (texture) {
    texture.noteBound(target);
    texture.quickOn = texture.driverId;
    texture.usedFrame = clock.frame;
  }
  unitsOf(context).textures[unitsOf(context).active * 4 + binding] = texture;
}

function activeTexture(context: Context, unit: number): void {
  if ((unit - GL.TEXTURE0) >>> 0 < context.limits.MAX_COMBINED_TEXTURE_IMAGE_UNITS)
    unitsOf(context).active = unit - GL.TEXTURE0;
}

function setParameter(context: Context, target: number, pname: number, value: number): void {
  const isLevel = pname === GL.TEXTURE_BASE_LEVEL || pname === GL.TEXTURE_MAX_LEVEL;
  const level = Math.round(value) || 0;
  const accepted = isLevel
    ? context.webgl2 && level >= 0
    : pname === GL.DEPTH_STENCIL_TEXTURE_MODE_WEBGL
      ? hasExtension(context, 'stencil_texturing') && (value === GL.DEPTH_COMPONENT || value === GL.STENCIL_INDEX_WEBGL)
      : isSampling(context, pname, value);
  const texture = accepted && boundTexture(context, target);
  if (!texture) return;
  const held = withinLimits(context, pname, value) < value && context.gl.getTexParameter(target, pname);
  texture.parameters.set(pname, held || (isLevel ? level : value));
}

export const textureCalls: CallTable = {
  activeTexture: plain('u', activeTexture, UNOBSERVED),
  bindTexture: plain('uO', bindTexture, { tier: 'texture', unobserved: true }),
  texParameteri: plain('uui', setParameter, { numbers: 'enums' }),
  texParameterf: plain('uuf', setParameter, { numbers: 'enums' }),
  getTexParameter: enumQuery(''),
};
