import type { Size } from '../gl/box.ts';
import * as GL from '../gl/constants.ts';
import { FORMATS, type Format, isInteger, unsizedFormat } from '../gl/formats.ts';
import { channelsOf } from '../gl/pixel-types.ts';
import { readPlan } from '../gl/read-formats.ts';
import { BLANK_DIGEST, TILE } from '../shadow/digests.ts';
import type { Context } from '../track/context.ts';

/** A fragment shader that makes one pixel of `format` from each tile of the texture `t`. */
export interface DigestShader {
  source: string;
  format: Format;
}

/** A float with this many bits after its point holds every sum of the WebGL 1 shader exactly. */
const EXACT_PRECISION = 23;

const eachTexel = (body: string): string => `for(int y=0;y<${TILE};y++)for(int x=0;x<${TILE};x++){${body}}`;

/** A format with no alpha gives 1 for it, and a blank image is to give zeros. */
const maskOf = ({ layout }: Format): string => [0, 1, 2, 3].map((channel) => +(channel < channelsOf(layout))).join();

/** Each step can be undone, so a change to one texel always changes the 128 bits. */
function withIntegers(format: Format): DigestShader {
  const prefix = !isInteger(format) ? '' : readPlan(format).type === GL.INT ? 'i' : 'u';
  const texel = `texelFetch(t,min(ivec2(gl_FragCoord.xy)*${TILE}+ivec2(x,y),last),0)`;
  const step = `h=(h+${prefix ? 'uvec4' : 'floatBitsToUint'}(${texel})*uvec4(${maskOf(format)}))*2654435761u;
h^=h>>15;h.x+=h.w;h.y+=h.x;h.z+=h.y;h.w+=h.z;`;
  const source = `precision highp float;precision highp int;uniform highp ${prefix}sampler2D t;out uvec4 c;
void main(){ivec2 last=textureSize(t,0)-1;uvec4 h=uvec4(0);${eachTexel(step)}c=h+uvec4(${BLANK_DIGEST},0,0,0);}`;
  return { source, format: FORMATS.get(GL.RGBA32UI) as Format };
}

/** Four polynomials of the tile's bytes, modulo a prime, of which 32 bits are kept. */
function withFloats(format: Format, { width, height }: Size): DigestShader {
  const texel = `texture2D(t,(floor(gl_FragCoord.xy)*${TILE}.+vec2(x,y)+.5)/vec2(${width},${height}))`;
  const step = `h=mod(h*vec4(1237,1511,1777,1993)+m*floor(${texel}*vec4(${maskOf(format)})*255.+.5),4093.);`;
  const source = `precision highp float;uniform highp sampler2D t;
const mat4 m=mat4(941,283,617,139,353,887,211,769,557,101,997,431,179,653,373,823);
void main(){vec4 h=vec4(0);${eachTexel(step)}gl_FragColor=mod(h+vec4(${BLANK_DIGEST},0,0,0),256.)/255.;}`;
  return { source, format: unsizedFormat(GL.RGBA, GL.UNSIGNED_BYTE) as Format };
}

/** Undefined if no shader can tell all of the format's values apart. WebGL 1 can do that only for plain bytes. */
export function digestShader({ gl, webgl2 }: Context, format: Format, size: Size): DigestShader | undefined {
  if (webgl2) return withIntegers(format);
  const hasBytes = format.types[0] === GL.UNSIGNED_BYTE && (format.layout === GL.RGBA || format.layout === GL.RGB);
  const precision = hasBytes && gl.getShaderPrecisionFormat(GL.FRAGMENT_SHADER, GL.HIGH_FLOAT)?.precision;
  if (precision && precision >= EXACT_PRECISION) return withFloats(format, size);
}
