import * as GL from '../gl/constants.ts';
import { FORMATS, type Format } from '../gl/formats.ts';
import { deleteQuietly } from '../gl/link.ts';
import { arrayFor, type NumberArray } from '../gl/pixel-types.ts';
import { scratchTarget } from '../shadow/quad.ts';
import { backingOf } from '../shadow/resource.ts';
import type { Surface } from '../shadow/surface.ts';
import type { TextureSurface } from '../shadow/texture-levels.ts';
import { unitsOf } from '../shadow/textures.ts';
import { type Batch, BYTES } from './batch.ts';
import { drawAside } from './draw-aside.ts';
import { readImage } from './read-image.ts';

/** The direction to each face's texel at `v`, from the cube map table of OpenGL ES 3.0, section 3.8.10. */
const FACES = ['1,-v.y,-v.x', '-1,-v.y,v.x', 'v.x,1,v.y', 'v.x,-1,-v.y', 'v.x,-v.y,1', '-v.x,-v.y,-1'];

type LookUp = [target: number, sampler: string, coordinates: string];
const FLAT: LookUp = [GL.TEXTURE_2D, '2D', 'v*.5+.5'];

/** How a depth from 0 to 1 becomes each upload type. */
const ENCODINGS: Record<number, ((depth: number) => number) | undefined> = {
  [GL.FLOAT]: (depth) => depth,
  [GL.UNSIGNED_SHORT]: (depth) => Math.round(depth * 0xffff),
  [GL.UNSIGNED_INT]: (depth) => Math.round(depth * 0xffffffff),
  [GL.UNSIGNED_INT_24_8]: (depth) => Math.round(depth * 0xffffff) << 8,
};

/** This saves a shadow map that is drawn once. */
export function saveDepthTexture(surface: TextureSurface, batch: Batch): boolean {
  const { level, layer } = surface;
  const { texture } = level;
  const samplesStencil = texture.parameters.get(GL.DEPTH_STENCIL_TEXTURE_MODE_WEBGL) === GL.STENCIL_INDEX_WEBGL;
  if (samplesStencil || texture.deleted || level.index !== texture.baseLevel) return false;
  const face = FACES[level.target - GL.TEXTURE_CUBE_MAP_POSITIVE_X];
  const lookUp: LookUp = face
    ? [texture.target, 'Cube', `vec3(${face})`]
    : layer < 0
      ? FLAT
      : [texture.target, '2DArray', `vec3(v*.5+.5,${layer})`];
  return saveDepth(surface, backingOf(texture) as WebGLTexture, batch, lookUp);
}

/** Depth cannot be read, but WebGL 2 can sample it into colour, bit for bit. `texture` holds the surface's depths. */
export function saveDepth(
  surface: Surface,
  texture: WebGLTexture,
  batch: Batch,
  [target, shape, where] = FLAT,
): boolean {
  const { context, width, height, format } = surface;
  const { gl } = context;
  const [type] = format.types;
  const encode = ENCODINGS[type];
  if (!encode) return false;

  const { release } = scratchTarget(context, width, height);
  const sampler = gl.createSampler();
  const fragment = `precision highp float;precision highp int;uniform highp sampler${shape} t;out vec4 c;
void main(){vec2 v=gl_FragCoord.xy/vec2(${width},${height})*2.-1.;
c=vec4(uvec4(floatBitsToUint(textureLod(t,${where},0.).r))>>uvec4(0,8,16,24)&255u)/255.;}`;
  drawAside(context, fragment, () => {
    gl.bindTexture(target, texture);
    gl.bindSampler(unitsOf(context).active, sampler);
    for (const pname of [GL.TEXTURE_MIN_FILTER, GL.TEXTURE_MAG_FILTER])
      gl.samplerParameteri(sampler, pname, GL.NEAREST);
  });
  const convert = (pixels: ArrayBuffer): NumberArray => {
    const depths = new Float32Array(pixels);
    const kept = new (arrayFor(type))(depths.length);
    for (let index = 0; index < depths.length; index++) kept[index] = encode(depths[index]);
    return kept;
  };
  deleteQuietly(gl, 'deleteSampler', sampler);
  readImage(surface, batch, FORMATS.get(GL.RGBA8) as Format, { ...BYTES, convert }, type);
  release();
  return true;
}
