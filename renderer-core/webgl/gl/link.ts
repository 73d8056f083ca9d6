import type { ShaderStage } from '../../log/events.ts';
import * as GL from './constants.ts';
import type { RawContext } from './driver.ts';
import { Uniform, UniformSlot } from './uniforms.ts';

/** Everything that a link depends on. It owns its text, because shaders are usually deleted straight after. */
export interface LinkSource {
  /** `text` is null for a shader that was attached but never compiled. */
  shaders: { type: number; text: string | null }[];
  bindings: Map<string, number>;
  varyings: string[];
  varyingMode: number;
}

export interface LinkFailure {
  /** Left out if both stages compiled. */
  stage?: ShaderStage;
  log: string;
}

export const stageOf = (type: number): ShaderStage => (type === GL.VERTEX_SHADER ? 'vertex' : 'fragment');

export const sourceOf = (vertex: string, fragment: string, bindings = new Map<string, number>()): LinkSource => ({
  shaders: [
    { type: GL.VERTEX_SHADER, text: vertex },
    { type: GL.FRAGMENT_SHADER, text: fragment },
  ],
  bindings,
  varyings: [],
  varyingMode: 0,
});

export function compile(gl: RawContext, shader: WebGLShader, text: string | null): WebGLShader {
  if (text !== null) {
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
  }
  return shader;
}

export function applyLinkSettings(gl: RawContext, program: WebGLProgram, source: Omit<LinkSource, 'shaders'>): void {
  for (const [name, location] of source.bindings) gl.bindAttribLocation(program, location, name);
  if (source.varyingMode) {
    (gl as WebGL2RenderingContext).transformFeedbackVaryings(program, source.varyings, source.varyingMode);
  }
}

/**
 * Starts linking a program that has no shaders attached, and leaves it with none.
 * `inspect` sees the temporary shaders before they go.
 */
export function linkFrom(
  gl: RawContext,
  program: WebGLProgram,
  source: LinkSource,
  inspect?: (shaders: WebGLShader[]) => void,
): void {
  const shaders = source.shaders.flatMap(({ type, text }) => {
    const shader = gl.createShader(type);
    return shader ? compile(gl, shader, text) : [];
  });
  for (const shader of shaders) gl.attachShader(program, shader);
  applyLinkSettings(gl, program, source);
  gl.linkProgram(program);
  inspect?.(shaders);
  for (const shader of shaders) {
    gl.detachShader(program, shader);
    deleteQuietly(gl, 'deleteShader', shader);
  }
}

/** Links as `linkFrom` does, waits for the result, and says what went wrong, if anything. */
export function linkChecked(gl: RawContext, program: WebGLProgram, source: LinkSource): LinkFailure | undefined {
  let failure: LinkFailure | undefined;
  linkFrom(gl, program, source, (shaders) => {
    if (gl.getProgramParameter(program, GL.LINK_STATUS)) return;
    const index = shaders.findIndex((shader) => !gl.getShaderParameter(shader, GL.COMPILE_STATUS));
    const log = index < 0 ? gl.getProgramInfoLog(program) : gl.getShaderInfoLog(shaders[index]);
    failure = {
      ...(index >= 0 && { stage: stageOf(source.shaders[index].type) }),
      log: (log ?? '').split('\0').join('').trim(),
    };
  });
  return failure;
}

/** Some drivers throw on deleting. For an object of ours that is no reason to stop. */
export function deleteQuietly(gl: RawContext, method: string, object: object | null): void {
  try {
    gl[method as 'deleteProgram'](object);
  } catch {}
}

/** The result of one `linkProgram`: what the page has learnt about it, and the values it has set. */
export class Link {
  /** Undefined until it is reflected, which waits for first use so that compiles stay parallel. */
  linked: boolean | undefined;
  /** When it was first the current program. */
  firstUsedAt = 0;
  readonly uniforms = new Map<string, Uniform>();
  samplers: Uniform[] = [];
  readonly attributes = new Map<string, number>();
  /** Uniform blocks at the indices that the page knows. `index` is the present program's. */
  blocks: { name: string; binding: number; index: number }[] = [];
  /** A live edit, which runs in place of `source` until the page links again. */
  edit: LinkSource | null = null;
  readonly slots = new Map<string, UniformSlot>();

  constructor(
    readonly source: LinkSource,
    /** The layer's program, if the layer made this link. */
    readonly owner?: object,
  ) {}

  get running(): LinkSource {
    return this.edit ?? this.source;
  }

  /** Returns whether it linked. Uniforms that are already known keep their values. */
  reflect(gl: RawContext, program: WebGLProgram): boolean {
    if (!gl.getProgramParameter(program, GL.LINK_STATUS)) return false;
    const each = <T>(pname: number, read: (index: number) => T | null): T[] =>
      Array.from({ length: gl.getProgramParameter(program, pname) }, (_, index) => read(index)).filter(
        (item) => item !== null,
      );
    for (const info of each(GL.ACTIVE_UNIFORMS, (index) => gl.getActiveUniform(program, index))) {
      const uniform = new Uniform(info);
      // Members of uniform blocks have no location: their values are in buffers.
      if (!this.uniforms.has(uniform.name) && gl.getUniformLocation(program, info.name)) {
        this.uniforms.set(uniform.name, uniform);
      }
    }
    this.samplers = [...this.uniforms.values()].filter(({ type }) => type.target);
    for (const { name } of each(GL.ACTIVE_ATTRIBUTES, (index) => gl.getActiveAttrib(program, index))) {
      const location = gl.getAttribLocation(program, name);
      if (location >= 0) this.attributes.set(name, location);
    }
    if ('uniformBlockBinding' in gl && !this.blocks.length) {
      const names = each(GL.ACTIVE_UNIFORM_BLOCKS, (index) => gl.getActiveUniformBlockName(program, index));
      this.blocks = names.map((name, index) => ({ name, binding: 0, index }));
    }
    return true;
  }

  /** The slot for a name such as `u`, `u[0]` or `u[2]`. */
  slotFor(name: string, location: WebGLUniformLocation | null): UniformSlot | undefined {
    if (!this.slots.has(name)) {
      const [, base = name, element = 0] = /^(.*)\[(\d+)\]$/.exec(name) ?? [];
      const uniform = this.uniforms.get(base);
      if (uniform) this.slots.set(name, new UniformSlot(this, uniform, +element, location));
    }
    return this.slots.get(name);
  }

  /** The same source with every attribute bound where the page knows it to be. */
  pinned(source = this.running): LinkSource {
    return { ...source, bindings: new Map([...source.bindings, ...this.attributes]) };
  }

  attributesMoved(gl: RawContext, program: WebGLProgram): boolean {
    return [...this.attributes].some(
      ([name, location]) => ![location, -1].includes(gl.getAttribLocation(program, name)),
    );
  }

  /** Makes a newly linked program carry on from this link. It becomes the current program. */
  replay(gl: RawContext, program: WebGLProgram): void {
    gl.useProgram(program);
    for (const [name, slot] of this.slots) slot.backing = gl.getUniformLocation(program, name);
    for (const uniform of this.uniforms.values()) {
      if (uniform.values.some((value) => !Object.is(value, 0)))
        uniform.send(gl, gl.getUniformLocation(program, uniform.name));
    }
    for (const block of this.blocks) {
      const gl2 = gl as WebGL2RenderingContext;
      block.index = gl2.getUniformBlockIndex(program, block.name);
      if (block.index !== GL.INVALID_INDEX) gl2.uniformBlockBinding(program, block.index, block.binding);
    }
  }
}

/** Deletes the bound feedback object. If it went while bound, WebKit would report the default one without binding it. */
export function deleteBoundFeedback(gl: WebGL2RenderingContext, feedback: WebGLTransformFeedback): void {
  gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, null);
  deleteQuietly(gl, 'deleteTransformFeedback', feedback);
}
