import { ownListener } from '../platform/own-listener.ts';
import * as GL from '../webgl/gl/constants.ts';
import { LOST, type RawContext } from '../webgl/gl/driver.ts';
import { deleteQuietly } from '../webgl/gl/link.ts';
import { Shader, type UniformInput } from './shader.ts';

const VERTEX = 'attribute vec2 p;varying vec2 vUv;void main(){vUv=p*.5+.5;gl_Position=vec4(p,0,1);}';

/** `#line` keeps the numbers in a compile error those of the author's own text. */
const wrap = (effect: string): string =>
  `#ifdef GL_FRAGMENT_PRECISION_HIGH\nprecision highp float;\n#else\nprecision mediump float;\n#endif\nuniform sampler2D uSampler;varying vec2 vUv;\n#line 1\n${effect}\nvoid main(){gl_FragColor=apply(texture2D(uSampler,vUv),vUv);}`;

/** A fragment effect over a texture. The source defines `vec4 apply(vec4 color, vec2 uv)`. */
export class ShaderEffect {
  readonly #gl: RawContext;
  readonly #shader: Shader;
  #wanted = true;
  #texture: WebGLTexture | null = null;
  #corners: WebGLBuffer | null = null;

  constructor(gl: RawContext, source: string) {
    this.#gl = gl;
    this.#shader = new Shader(gl, VERTEX, wrap(source));
    gl.canvas.addEventListener(LOST, this.#forgetObjects, true);
  }

  readonly #forgetObjects = ownListener((): void => {
    this.#texture = this.#corners = null;
  });

  /** False during a loss and once destroyed. What is assigned meanwhile holds after the restore. */
  get enabled(): boolean {
    return this.#wanted && !this.#shader.suspended;
  }

  set enabled(wanted: boolean) {
    this.#wanted = !!wanted && !this.destroyed;
  }

  get destroyed(): boolean {
    return this.#shader.destroyed;
  }

  get suspended(): boolean {
    return this.#shader.suspended;
  }

  setUniform(name: string, value: UniformInput): void {
    this.#shader.setUniform(name, value);
  }

  /** Sets `uniform float uTime`, if the source has it. */
  setTime(seconds: number): void {
    this.setUniform('uTime', seconds);
  }

  /** The texture stays the caller's. One from before a loss is dead, and so is detached by it. */
  attach(texture: WebGLTexture): void {
    if (!this.destroyed) this.#texture = texture;
  }

  /** Keeps the program and its uniforms, for a pool to hand out again. */
  detach(): void {
    this.#texture = null;
  }

  /** Fills the viewport. False, with nothing done, unless it is enabled and has a texture. */
  draw(texture = this.#texture): boolean {
    const gl = this.#gl;
    if (!this.#wanted || !texture || !this.#shader.bind()) return false;
    const location = this.#shader.getAttribLocation('p');
    const filled = this.#corners;
    this.#corners ??= gl.createBuffer();
    gl.bindBuffer(GL.ARRAY_BUFFER, this.#corners);
    if (!filled) gl.bufferData(GL.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), GL.STATIC_DRAW);
    gl.activeTexture(GL.TEXTURE0);
    gl.bindTexture(GL.TEXTURE_2D, texture);
    gl.vertexAttribPointer(location, 2, GL.FLOAT, false, 0, 0);
    gl.enableVertexAttribArray(location);
    gl.drawArrays(GL.TRIANGLES, 0, 3);
    gl.disableVertexAttribArray(location);
    return true;
  }

  destroy(): void {
    this.#wanted = false;
    if (this.destroyed) return;
    const corners = this.#corners;
    this.#forgetObjects();
    this.#shader.destroy();
    this.#gl.canvas.removeEventListener(LOST, this.#forgetObjects, true);
    if (corners) deleteQuietly(this.#gl, 'deleteBuffer', corners);
  }
}
