import type { ShaderStage } from '../log/events.ts';
import { ownListener } from '../platform/own-listener.ts';
import * as GL from '../webgl/gl/constants.ts';
import { type Driver, isAlive, LOST, type RawContext, RESTORED } from '../webgl/gl/driver.ts';
import { deleteQuietly, Link, linkChecked, sourceOf } from '../webgl/gl/link.ts';
import type { Uniform } from '../webgl/gl/uniforms.ts';

type Numbers = number | boolean | ArrayLike<number | boolean> | { toArray(): ArrayLike<number> };
export type UniformInput = Numbers | readonly Numbers[];

/** A mistake in the source, never a side effect of a loss. */
export class ShaderError extends Error {
  override readonly name = 'ShaderError';
  /** Undefined if both stages compiled and the link failed. */
  readonly stage?: ShaderStage;
  readonly line?: number;
  readonly log: string;

  constructor(log: string, stage?: ShaderStage) {
    const line = Number(/ERROR: \d+:(\d+)/.exec(log)?.[1]) || undefined;
    super(
      `${stage ? `The ${stage} shader does not compile` : 'The shaders do not link'}${line ? ` at line ${line}` : ''}: ${log}`,
    );
    this.stage = stage;
    this.line = line;
    this.log = log;
  }
}

function flatten(value: UniformInput): ArrayLike<number> {
  if (typeof value !== 'object') return [+value];
  if ('toArray' in value) return value.toArray();
  const nested = typeof value[0] === 'object';
  return nested ? (value as Numbers[]).flatMap((item) => Array.from(flatten(item))) : (value as ArrayLike<number>);
}

/** A program that keeps its uniforms and attribute locations through a context loss, with or without the layer. */
export class Shader {
  #gl: RawContext | null;
  #link: Link;
  /** Null until it is compiled, and from a loss until it is compiled again. */
  #program: WebGLProgram | null = null;
  #failed = false;
  /** Values set before the first link, which is what gives their types. */
  readonly #early = new Map<string, number[]>();
  /** Set while another program was current. */
  readonly #unsent = new Set<Uniform>();

  /** Throws a `ShaderError` for a bad source. On a lost context it compiles at the restore instead. */
  constructor(gl: RawContext, vertex: string, fragment: string) {
    this.#gl = gl;
    this.#link = new Link(sourceOf(vertex, fragment));
    this.#resume();
    // Capturing, so that it is up to date by the time that the page's own listeners run.
    gl.canvas.addEventListener(LOST, this.#onLost, true);
    gl.canvas.addEventListener(RESTORED, this.#onRestored, true);
  }

  get destroyed(): boolean {
    return !this.#gl;
  }

  /** It has no program to draw with just now, because of a loss. */
  get suspended(): boolean {
    return !!this.#gl && (!this.#program || this.#gl.isContextLost());
  }

  readonly #onLost = ownListener((event: Event): void => {
    // Without this the browser never restores.
    event.preventDefault();
    this.#program = null;
    this.#failed = false;
  });

  readonly #onRestored = ownListener((): void => void this.#resume());

  /** Compiles and replays if that is needed and possible. Returns whether there is a working program. */
  #resume(): boolean {
    const gl = this.#gl;
    if (!gl || this.#failed || gl.isContextLost()) return false;
    if (this.#program) return true;
    const link = this.#link;
    const program = gl.createProgram();
    const failure = program && linkChecked(gl, program, link.pinned());
    const linked = program && !failure && link.reflect(gl, program);
    // A dying GPU process fails every compile.
    const alive = isAlive(gl as Driver);
    if (!linked || !alive) {
      deleteQuietly(gl, 'deleteProgram', program);
      this.#failed = alive;
      if (alive && failure) throw new ShaderError(failure.log, failure.stage);
      return false;
    }
    const previous = gl.getParameter(GL.CURRENT_PROGRAM);
    this.#program = program;
    for (const name of link.uniforms.keys()) link.slotFor(name, null);
    for (const [name, values] of this.#early) this.#write(name, values);
    this.#early.clear();
    this.#unsent.clear();
    link.linked = true;
    link.replay(gl, program);
    // A deleted program ends when it stops being current.
    gl.useProgram(gl.isProgram(previous) ? previous : null);
    return true;
  }

  #write(name: string, values: ArrayLike<number>): Uniform | undefined {
    const slot = this.#link.slotFor(name, null);
    slot?.uniform.write(slot.offset, values, 0, values.length);
    return slot?.uniform;
  }

  #send(gl: RawContext, uniform: Uniform): void {
    uniform.send(gl, this.#link.slotFor(uniform.name, null)?.backing ?? null);
  }

  /** Makes it the current program. False, with nothing done, while it is suspended or destroyed. */
  bind(): boolean {
    const gl = this.#gl;
    if (!gl || !this.#resume()) return false;
    gl.useProgram(this.#program);
    if (this.#unsent.size) {
      for (const uniform of this.#unsent) this.#send(gl, uniform);
      this.#unsent.clear();
    }
    return true;
  }

  /** Copies the value, bound or not. A name that the program lacks is ignored, since compilers drop unused uniforms. */
  setUniform(name: string, value: UniformInput): void {
    const gl = this.#gl;
    if (!gl) return;
    const values = flatten(value);
    if (!this.#link.linked) {
      // Kept in the order of writing, since `u` and `u[1]` overlap.
      this.#early.delete(name);
      this.#early.set(name, Array.from(values));
      return;
    }
    const type = this.#link.slotFor(name, null)?.uniform.type;
    if (type && (!values.length || values.length % type.components))
      throw new TypeError(`${name} is a ${type.glsl}, which ${values.length} numbers do not fill.`);
    const uniform = this.#write(name, values);
    if (!uniform || !this.#program) return;
    if (gl.getParameter(GL.CURRENT_PROGRAM) === this.#program) this.#send(gl, uniform);
    else this.#unsent.add(uniform);
  }

  /** The same before and after a loss. -1 for an unknown name, before the first compile, and once destroyed. */
  getAttribLocation(name: string): number {
    this.#resume();
    return this.#link.attributes.get(name) ?? -1;
  }

  destroy(): void {
    const gl = this.#gl;
    const program = this.#program;
    if (!gl) return;
    this.#gl = this.#program = null;
    this.#link = new Link(sourceOf('', ''));
    this.#early.clear();
    this.#unsent.clear();
    gl.canvas.removeEventListener(LOST, this.#onLost, true);
    gl.canvas.removeEventListener(RESTORED, this.#onRestored, true);
    if (program) deleteQuietly(gl, 'deleteProgram', program);
  }
}
