import type { EditResult } from '../../log/edits.ts';
import type { ShaderStage } from '../../log/events.ts';
import { timing } from '../../platform/timing.ts';
import * as GL from '../gl/constants.ts';
import { isAlive } from '../gl/driver.ts';
import { deleteQuietly, Link, type LinkFailure, type LinkSource, linkChecked, stageOf } from '../gl/link.ts';
import { describeUniform, type Uniform } from '../gl/uniforms.ts';
import { type Program, programsOf, reflect } from '../shadow/programs.ts';
import { feedbacksOf } from '../shadow/transform-feedback.ts';
import type { Context } from '../track/context.ts';
import { drainErrors, takeErrors } from '../track/errors.ts';
import { reportEdit } from './program-reports.ts';

export type EditedSources = Partial<Record<ShaderStage, string>>;

/** The link takes on an edit's uniforms and keeps those that the page can set, unless one is retyped: returns that. */
function adoptUniforms(link: Link, edited: Link): Uniform | undefined {
  const located = [...link.slots.values()].map(({ uniform }) => uniform);
  const retyped = located.find(({ name, type, isArray }) => {
    const other = edited.uniforms.get(name);
    return other && (other.type !== type || (isArray && !other.isArray));
  });
  if (retyped) return retyped;
  link.uniforms.clear();
  for (const uniform of [...edited.uniforms.values(), ...located]) link.uniforms.set(uniform.name, uniform);
  link.samplers = [...link.uniforms.values()].filter(({ type }) => type.target);
}

/** Links the source on the side. If that can stand in for the page's program, the link takes on its uniforms. */
function tryOut({ gl }: Context, link: Link, source: LinkSource): LinkFailure | undefined {
  const program = gl.createProgram();
  try {
    const failure = linkChecked(gl, program, source);
    const edited = new Link(source);
    edited.reflect(gl, program);
    if (!isAlive(gl)) return { log: 'The context is lost.' };
    if (failure) return failure;
    if (link.attributesMoved(gl, program)) return { log: 'An attribute must stay at the location that the page uses.' };
    const retyped = adoptUniforms(link, edited);
    if (retyped)
      return { log: `The page sets ${retyped.name} as ${describeUniform(retyped).type}, so it must keep that type.` };
  } finally {
    deleteQuietly(gl, 'deleteProgram', program);
  }
}

/** Puts a new native program, linked from what the link now runs, behind the page's handle. */
function swapIn(context: Context, edited: Program): void {
  const { gl } = context;
  const current = programsOf(context).current;
  // A deleted program lives only while it is current, so it would not survive our making another one current.
  const programs = current?.deleted && current !== edited ? [edited, current] : [edited];
  for (const program of programs) {
    program.replaceBacking(gl, program.link?.pinned());
    program.pinned = true;
  }
  for (const { link, backing } of programs) if (link?.linked) link.replay(gl, backing);
  if (current) current.use(gl);
  else gl.useProgram(null);
  if (current?.deleted) deleteQuietly(gl, 'deleteProgram', current.backing);
}

/** Makes a program run other sources, or with null the page's own again. The page's view of it stays as it was. */
export function editProgram(program: Program | undefined, sources: EditedSources | null): EditResult {
  const refuse = (log: string): EditResult => ({ ok: false, log });
  if (!program) return refuse('There is no such program. The page may have deleted it.');
  const { context, link } = program;
  if (!context.protecting) return refuse('Only the programs of a protected context can be edited.');
  if (context.phase === 'live') reflect(context, program);
  if (context.phase !== 'live') return refuse('The context is lost.');
  if (!link?.linked) return refuse('The page has not linked this program successfully, and so does not draw with it.');
  if (program.captures || feedbacksOf(context).feedback.capturing) return refuse('Transform feedback is active.');
  if (!sources && !link.edit) return { ok: true };

  const startedAt = timing.now();
  const edit = sources && {
    ...link.source,
    shaders: link.running.shaders.map(({ type, text }) => ({ type, text: `${sources[stageOf(type)] ?? text}` })),
  };
  drainErrors(context);
  const failure = tryOut(context, link, link.pinned(edit ?? link.source));
  if (!failure) {
    link.edit = edit?.shaders.some(({ text }, index) => text !== link.source.shaders[index].text) ? edit : null;
    swapIn(context, program);
    reportEdit(context, program, startedAt);
  }
  // Our errors are not for the page, unless they leave its context in doubt.
  if (takeErrors(context.gl).has(GL.OUT_OF_MEMORY)) context.errors.add(GL.OUT_OF_MEMORY);
  return failure ? { ok: false, ...failure } : { ok: true };
}
