import * as GL from '../gl/constants.ts';
import { type Driver, isAlive } from '../gl/driver.ts';
import { deleteQuietly, type LinkSource, linkFrom, sourceOf } from '../gl/link.ts';
import type { Context } from '../track/context.ts';
import { uploadPatch } from './patches.ts';
import type { Surface } from './surface.ts';

const quadSource = (vertex: string, fragment: string): LinkSource => sourceOf(vertex, fragment, new Map([['p', 0]]));

const modernSource = (fragment: string): LinkSource =>
  quadSource('#version 300 es\nin vec4 p;void main(){gl_Position=p;}', `#version 300 es\n${fragment}`);

const OLD_VERTEX = 'attribute vec4 p;varying vec2 v;void main(){v=p.xy*.5+.5;gl_Position=p;}';

/** For a fragment shader in the newest language that the context has. */
export const fragmentSource = ({ webgl2 }: Context, fragment: string): LinkSource =>
  webgl2 ? modernSource(fragment) : quadSource(OLD_VERTEX, fragment);

const copySource = (precision: string): LinkSource =>
  quadSource(
    OLD_VERTEX,
    `precision ${precision} float;uniform ${precision} sampler2D t;varying vec2 v;void main(){gl_FragColor=texture2D(t,v);}`,
  );

/** WebGL 1 lets a GPU have no high precision in fragment shaders, and asking for it is then an error. */
const bestPrecision = (gl: Driver): string =>
  gl.getShaderPrecisionFormat(GL.FRAGMENT_SHADER, GL.HIGH_FLOAT)?.precision ? 'highp' : 'mediump';

const MOST_PROGRAMS = 8;

type QuadProgram = [program: WebGLProgram, sampler: WebGLUniformLocation | null];

/** By their fragment shaders, oldest first. A link waits for the GPU, and each checkpoint would need one. */
const programsOn = new WeakMap<Driver, Map<string | null, QuadProgram>>();

function programFor(gl: Driver, source: LinkSource): QuadProgram | undefined {
  const programs = programsOn.get(gl) ?? new Map<string | null, QuadProgram>();
  const { text } = source.shaders[1];
  programsOn.set(gl, programs);
  if (programs.has(text)) return programs.get(text);
  const program = gl.createProgram();
  linkFrom(gl, program, source);
  if (!gl.getProgramParameter(program, GL.LINK_STATUS)) return void deleteQuietly(gl, 'deleteProgram', program);
  if (programs.size === MOST_PROGRAMS) {
    const [[oldestText, [oldest]]] = programs;
    programs.delete(oldestText);
    deleteQuietly(gl, 'deleteProgram', oldest);
  }
  programs.set(text, [program, gl.getUniformLocation(program, 't')]);
  return programs.get(text);
}

/** Fills the viewport. Attribute 0 of the bound vertex array is left at its defaults. */
export function drawQuad(gl: Driver, source: LinkSource, unit = 0): void {
  const [program = null, sampler = null] = programFor(gl, source) ?? [];
  // A dying GPU process links nothing. On a living one, the error of a draw with no program tells the caller.
  if (!program && !isAlive(gl)) return;
  gl.useProgram(program);
  gl.uniform1i(sampler, unit);
  const corners = gl.createBuffer();
  gl.bindBuffer(GL.ARRAY_BUFFER, corners);
  gl.bufferData(GL.ARRAY_BUFFER, new Float32Array([-1, -1, 0, 1, 3, -1, 0, 1, -1, 3, 0, 1]), GL.STATIC_DRAW);
  gl.vertexAttribPointer(0, 4, GL.FLOAT, false, 0, 0);
  gl.enableVertexAttribArray(0);
  gl.drawArrays(GL.TRIANGLES, 0, 3);
  gl.disableVertexAttribArray(0);
  deleteQuietly(gl, 'deleteBuffer', corners);
  gl.useProgram(null);
}

type ImageShape = Pick<Surface, 'format' | 'width' | 'height'>;

/** Gives the bound texture this shape. */
export function specifyLike({ gl, webgl2 }: Context, { format, width, height }: ImageShape): void {
  const { internal, layout, types } = format;
  gl.texImage2D(GL.TEXTURE_2D, 0, webgl2 ? internal : layout, width, height, 0, layout, types[0], null);
}

/** A new, bound texture of this shape. */
export function textureLike(context: Context, shape: ImageShape): WebGLTexture {
  const { gl } = context;
  const texture = gl.createTexture();
  gl.bindTexture(GL.TEXTURE_2D, texture);
  specifyLike(context, shape);
  for (const pname of [GL.TEXTURE_MIN_FILTER, GL.TEXTURE_MAG_FILTER])
    gl.texParameteri(GL.TEXTURE_2D, pname, GL.NEAREST);
  for (const pname of [GL.TEXTURE_WRAP_S, GL.TEXTURE_WRAP_T]) gl.texParameteri(GL.TEXTURE_2D, pname, GL.CLAMP_TO_EDGE);
  return texture;
}

/** From the bound texture, in WebGL 2. */
function paintDepth(gl: Driver): void {
  const fragment = `precision highp float;uniform highp sampler2D t;out vec4 c;
void main(){c=vec4(0);gl_FragDepth=texelFetch(t,ivec2(gl_FragCoord.xy),0).r;}`;
  gl.enable(GL.DEPTH_TEST);
  gl.depthFunc(GL.ALWAYS);
  gl.colorMask(false, false, false, false);
  drawQuad(gl, modernSource(fragment));
  gl.colorMask(true, true, true, true);
  gl.depthFunc(GL.LESS);
  gl.disable(GL.DEPTH_TEST);
}

/**
 * Puts a surface's copy into the bound framebuffer, during a rebuild. A blit takes every format, but only a draw
 * reaches an antialiased canvas or works in WebGL 1.
 */
export function paint(context: Context, surface: Surface, patches = surface.patches): void {
  const { gl } = context;
  const { width, height } = surface;
  const texture = textureLike(context, surface);
  for (const patch of patches) uploadPatch(context, GL.TEXTURE_2D, 0, -1, patch);
  if (surface.takesBlit) {
    const mask = surface.isTestBuffer ? GL.DEPTH_BUFFER_BIT : GL.COLOR_BUFFER_BIT;
    const source = gl.createFramebuffer();
    gl.bindFramebuffer(GL.READ_FRAMEBUFFER, source);
    gl.framebufferTexture2D(GL.READ_FRAMEBUFFER, surface.attachmentPoint, GL.TEXTURE_2D, texture, 0);
    gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, mask, GL.NEAREST);
    deleteQuietly(gl, 'deleteFramebuffer', source);
  } else {
    gl.viewport(0, 0, width, height);
    if (surface.isTestBuffer) paintDepth(gl);
    else drawQuad(gl, copySource(bestPrecision(gl)));
  }
  deleteQuietly(gl, 'deleteTexture', texture);
}

export interface ScratchTarget {
  framebuffer: WebGLFramebuffer;
  release(): void;
}

/** A target of ours, bound and with the viewport set to it. It has 8 bits, or 4 in WebGL 1. */
export function scratchTarget({ gl, webgl2 }: Context, width: number, height: number, samples = 0): ScratchTarget {
  const framebuffer = gl.createFramebuffer();
  const renderbuffer = gl.createRenderbuffer();
  gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
  gl.bindRenderbuffer(GL.RENDERBUFFER, renderbuffer);
  if (samples) gl.renderbufferStorageMultisample(GL.RENDERBUFFER, samples, GL.RGBA8, width, height);
  else gl.renderbufferStorage(GL.RENDERBUFFER, webgl2 ? GL.RGBA8 : GL.RGBA4, width, height);
  gl.framebufferRenderbuffer(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.RENDERBUFFER, renderbuffer);
  gl.viewport(0, 0, width, height);
  const release = (): void => {
    deleteQuietly(gl, 'deleteFramebuffer', framebuffer);
    deleteQuietly(gl, 'deleteRenderbuffer', renderbuffer);
  };
  return { framebuffer, release };
}
