import { shadowState } from '../../lifecycle/gpu.ts';
import { Hook } from '../../lifecycle/hooks.ts';
import { noticeLoss } from '../../lifecycle/losses.ts';
import { timing } from '../../platform/timing.ts';
import * as GL from '../gl/constants.ts';
import { type Driver, isAlive } from '../gl/driver.ts';
import { applyLinkSettings, deleteQuietly, Link, type LinkSource, linkFrom } from '../gl/link.ts';
import { stampLocation, type UniformSlot } from '../gl/uniforms.ts';
import {
  type CallSpec,
  type CallTable,
  command,
  enumQuery,
  type Handler,
  plain,
  query,
  retargeting,
  running,
} from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { completionWhileWaiting, knownCompletion, noteCompletion } from './completion.ts';
import { upToDate } from './pending.ts';
import { backingOf, Resource, renew, swapHold, toHandle, withDeleteStatus } from './resource.ts';
import type { ShaderObject } from './shaders.ts';
import { barsBinding, feedbacksOf } from './transform-feedback.ts';

export class Program extends Resource {
  /** At hand for the fast path. */
  readonly programs = programsOf(this.context);
  /** Pending until the next link: only linking changes what a program runs. */
  readonly shaders: ShaderObject[] = [];
  readonly bindings = new Map<string, number>();
  varyings: string[] = [];
  varyingMode = 0;
  link: Link | null = null;
  /** What ran before a link of the current program. If that link fails, GL goes on holding this. */
  displaced: LinkSource | null = null;
  linkCount = 0;
  validated = false;
  /** The page knows that its last link is over. */
  completed = true;
  /** Active transform feedback objects that use it. It cannot be linked meanwhile. */
  captures = 0;
  /** The backing has attribute bindings of ours. They cannot be removed, so the page's next link gets a new one. */
  pinned = false;

  /** Links the backing from a snapshot, then attaches what the page has attached now. */
  relink(gl: Driver, source: LinkSource | undefined): void {
    const { backing, shaders } = this;
    const attachedMatch =
      source?.shaders.length === shaders.length &&
      source.shaders.every(({ text }, index) => text === shaders[index].compiled);
    if (source && !attachedMatch) linkFrom(gl, backing, source);
    for (const shader of shaders) gl.attachShader(backing, backingOf(shader) as WebGLShader);
    if (source && attachedMatch) {
      applyLinkSettings(gl, backing, source);
      gl.linkProgram(backing);
    }
    applyLinkSettings(gl, backing, this);
  }

  override rebuild(gl: Driver): void {
    const { link } = this;
    this.pinned = !!link?.edit;
    this.relink(gl, link?.edit ? link.pinned() : link?.source);
  }

  /** The second half of a rebuild, after every link has been started. False if it no longer links. */
  resume(gl: Driver): boolean {
    const { link } = this;
    if (
      link?.linked &&
      gl.getProgramParameter(this.backing, GL.LINK_STATUS) &&
      link.attributesMoved(gl, this.backing)
    ) {
      this.replaceBacking(gl, link.pinned());
      this.pinned = true;
    }
    if (link?.linked) {
      if (!gl.getProgramParameter(this.backing, GL.LINK_STATUS)) return false;
      link.replay(gl, this.backing);
    }
    if (this.validated) gl.validateProgram(this.backing);
    return true;
  }

  replaceBacking(gl: Driver, source?: LinkSource): void {
    const previous = this.backing;
    renew(this);
    this.relink(gl, source);
    deleteQuietly(gl, 'deleteProgram', previous);
  }

  /** Makes it current again. A program whose last link failed can only be current from before that link. */
  use(gl: Driver): void {
    const { backing, link, displaced } = this;
    reflect(this.context, this);
    if (link?.linked || !displaced) gl.useProgram(backing);
    else {
      // A deleted shader would end on being detached.
      const keeper = gl.createProgram();
      for (const shader of this.shaders) {
        gl.attachShader(keeper, shader.backing);
        gl.detachShader(backing, shader.backing);
      }
      linkFrom(gl, backing, displaced);
      this.pinned = true;
      gl.useProgram(backing);
      this.relink(gl, link?.source);
      deleteQuietly(gl, 'deleteProgram', keeper);
    }
  }

  override release(): void {
    for (const shader of this.shaders.splice(0)) swapHold(shader, null);
  }
}

export const programsOf = shadowState((_: Context) => ({ current: null as Program | null }));

export const linked = new Hook<Context, Program>();
/** A link's result became known. */
export const reflected = new Hook<Context, Program>();

/** The current program, or its link, has changed. */
function noteCurrent(context: Context, link: Link | null): void {
  if (link && !link.firstUsedAt) link.firstUsedAt = timing.now();
  context.fast.useLink(link);
}

/** Learns the result of the program's last link, once. A dead GPU process says "failed", which is never kept. */
export function reflect(context: Context, program: Program | null): void {
  const link = program?.link;
  if (link && link.linked === undefined && !program.freed) learnLink(context, program, link);
}

function learnLink(context: Context, program: Program, link: Link): void {
  const succeeded = link.reflect(context.gl, program.backing);
  if (!isAlive(context.gl)) {
    link.blocks = [];
    link.uniforms.clear();
    link.attributes.clear();
    if (!context.borrowed) noticeLoss(context);
    return;
  }
  link.linked = succeeded;
  program.completed = true;
  reflected.notify(context, program);
}

function prepareLink(context: Context, program: Program | null): void {
  if (!program?.pinned || program.captures || program.deleted) return;
  program.replaceBacking(context.gl);
  running.args[0] = program.backing;
}

function linkProgram(context: Context, program: Program): void {
  if (program.captures) return;
  const { shaders, bindings, varyings, varyingMode, pinned } = program;
  const snapshot = shaders.map(({ type, compiled }) => ({ type, text: compiled }));
  if (programsOf(context).current === program && program.link?.linked) program.displaced = program.link.pinned();
  program.link = new Link({ shaders: snapshot, bindings: new Map(bindings), varyings, varyingMode }, program);
  program.linkCount++;
  program.quickOn = 0;
  program.validated = program.pinned = program.completed = false;
  linked.notify(context, program);
  if (programsOf(context).current !== program) return;
  reflect(context, program);
  if (pinned) program.use(context.gl);
  noteCurrent(context, program.link);
}

function useProgram(context: Context, program: Program | null): void {
  if (barsBinding(context, GL.CURRENT_PROGRAM, program)) return;
  if (program && (program.deleted || !program.link?.linked)) return;
  const programs = programsOf(context);
  const previous = programs.current;
  programs.current = program;
  // It may be freed, and must no longer be current by then.
  swapHold(previous, program);
  if (program && !feedbacksOf(context).everBegun) program.quickOn = program.driverId;
  noteCurrent(context, program ? program.link : null);
}

function attachShader(_: Context, program: Program, shader: ShaderObject): void {
  if (!program.shaders.some(({ type }) => type === shader.type)) program.shaders.push(swapHold(null, shader));
}

function detachShader(_: Context, { shaders }: Program, shader: ShaderObject): void {
  if (shaders.includes(shader)) swapHold(shaders.splice(shaders.indexOf(shader), 1)[0], null);
}

/** Reserved prefixes, and characters outside GLSL's set. */
const REFUSED_NAME = /^(_?webgl_|gl_)|[^\t-\r -~]|["$'@\\`]/;

function bindAttribLocation(context: Context, program: Program, location: number, name: string): void {
  if (location >= context.limits.MAX_VERTEX_ATTRIBS || name.length > (context.webgl2 ? 1024 : 256)) return;
  if (!REFUSED_NAME.test(name)) program.bindings.set(name, location);
}

function transformFeedbackVaryings(context: Context, program: Program, names: Iterable<string>, mode: number): void {
  const varyings = Array.from(names, String);
  const separable = varyings.length <= context.limits.MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS;
  if (mode !== GL.INTERLEAVED_ATTRIBS && !(mode === GL.SEPARATE_ATTRIBS && separable)) return;
  program.varyings = varyings;
  program.varyingMode = mode;
}

function adoptLocation(_: Context, location: WebGLUniformLocation | null, program: Program, name: string): unknown {
  const slot = location && program.link?.slotFor(name, location);
  if (slot) stampLocation(location, slot);
  return location;
}

/** Another driver may number a program's blocks differently from the one that the page asked. */
function translateBlock(context: Context, program: Program | null, index: number): void {
  reflect(context, program);
  const block = program?.link?.blocks[index];
  if (block) running.args[1] = block.index;
}

function uniformBlockBinding(context: Context, program: Program, index: number, binding: number): void {
  const block = program.link?.blocks[index];
  if (block && binding < context.limits.MAX_UNIFORM_BUFFER_BINDINGS) block.binding = binding;
}

function knownBlockIndex(_: Context, index: number, program: Program): number {
  const known = program.link?.blocks.findIndex((block) => block.index === index) ?? -1;
  return known < 0 || index === GL.INVALID_INDEX ? index : known;
}

/** An edit can leave out a block or a uniform that the page still knows of. It gets no error for that. */
function bindAbsentBlock(context: Context, program: Program | null, index: number, binding: number): null | undefined {
  if (program?.link?.blocks[index]?.index !== GL.INVALID_INDEX) return;
  uniformBlockBinding(context, program, index, binding);
  return null;
}

function editedAway(_: Context, _program: Program, { backing, uniform, values, offset }: UniformSlot): unknown {
  const { components } = uniform.type;
  if (!backing) return components > 1 ? values.slice(offset, offset + components) : values[offset];
}

function parameterWhileWaiting(context: Context, handle: unknown, pname: number): unknown {
  if (pname === GL.COMPLETION_STATUS_KHR) return completionWhileWaiting(context, handle);
  const program = upToDate<Program>(context, handle);
  if (pname === GL.LINK_STATUS) return program && (program.link ? program.link.linked : false);
  if (pname === GL.DELETE_STATUS) return program?.deleted;
  if (pname === GL.ATTACHED_SHADERS) return program?.shaders.length;
}

/** An answer during an outage from a link that has been reflected and that the journal does not replace. */
const fromLink =
  (answer: (link: Link, name: string) => unknown): Handler =>
  (context, handle: unknown, name: unknown) => {
    const link = upToDate<Program>(context, handle)?.link;
    // Any other name may be one that GL refuses with an error.
    if (link?.linked && /^(?!_?webgl_|gl_)[\w.[\]]{1,256}$/.test(`${name}`)) return answer(link, `${name}`);
  };

const reflecting = (signature: string, more?: Partial<CallSpec>): CallSpec =>
  query(signature, { prepare: reflect, ...more });

export const programCalls: CallTable = {
  attachShader: command('OO', attachShader),
  detachShader: command('OO', detachShader),
  bindAttribLocation: command('Ous', bindAttribLocation),
  transformFeedbackVaryings: command('O.u', transformFeedbackVaryings),
  linkProgram: retargeting('O', linkProgram, { prepare: prepareLink }),
  useProgram: plain('O', useProgram, { prepare: reflect, tier: 'program' }),
  validateProgram: command('O', (_, program: Program) => {
    program.validated = true;
  }),
  uniformBlockBinding: command('Ouu', uniformBlockBinding, {
    prepare: translateBlock,
    answer: bindAbsentBlock,
    numbers: 'values',
  }),
  getProgramParameter: enumQuery('Ou', {
    answer: knownCompletion,
    whileWaiting: parameterWhileWaiting,
    result(context, result: unknown, program: Program, pname: number): unknown {
      noteCompletion(program, result, pname);
      return withDeleteStatus(context, result, program, pname);
    },
    prepare(context, program: Program, pname: number): void {
      if (pname !== GL.COMPLETION_STATUS_KHR) reflect(context, program);
    },
  }),
  getAttachedShaders: query('O', {
    result: (context, shaders: object[] | null) => shaders?.map((shader) => toHandle(context, shader)) ?? null,
  }),
  getUniformLocation: reflecting('Os', { result: adoptLocation }),
  getUniformBlockIndex: reflecting('Os', {
    result: knownBlockIndex,
    whileWaiting: fromLink(({ blocks }, name) => {
      const index = blocks.findIndex((block) => block.name === name);
      return index < 0 ? undefined : index;
    }),
  }),
  getUniform: query('OL', { prepare: reflect, answer: editedAway }),
  getActiveUniformBlockName: query('Ou', { prepare: translateBlock }),
  getActiveUniformBlockParameter: enumQuery('Ou', { prepare: translateBlock }),
  getActiveAttrib: reflecting('O'),
  getActiveUniform: reflecting('O'),
  getActiveUniforms: reflecting('O', { numbers: 'enums' }),
  getAttribLocation: reflecting('Os', { whileWaiting: fromLink(({ attributes }, name) => attributes.get(name) ?? -1) }),
  getFragDataLocation: reflecting('O'),
  getProgramInfoLog: reflecting('O'),
  getTransformFeedbackVarying: reflecting('O'),
  getUniformIndices: reflecting('O'),
};
