import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import type { Observer } from '../host.ts';
import type { EventPayloads } from '../log/events.ts';
import { timing } from '../platform.ts';
import { type Link, stageOf } from './link.ts';
import { Program, reflect } from './programs.ts';
import { labelOf } from './resource.ts';
import type { ShaderObject } from './shaders.ts';

const MAX_TEXT = 65_536;
const SHADER_NAME = /^\s*#define\s+SHADER_NAME[ \t]+(\S.{0,200})/m;

interface Pending {
  link: Link;
  startedAt: number;
  /** The objects that were linked: they have the compile logs. */
  shaders: ShaderObject[];
  result?: Pick<EventPayloads['program'], 'state' | 'shaders' | 'log' | 'linkMs'>;
}

const pending = new WeakMap<Context, Map<Program, Pending>>();

function resultOf({ gl, epoch }: Context, program: Program, { link, shaders, startedAt }: Pending): Pending['result'] {
  const failed = link.linked === false;
  return {
    state: link.linked ? 'linked' : failed ? 'failed' : 'interrupted',
    shaders: link.running.shaders.map(({ type, text }, index) => {
      const shader = shaders[index];
      // Logs cost a round trip each, so they are fetched only when something went wrong.
      const ask = failed && !shader.freed && shader.epoch === epoch && shader.compiled === text;
      return {
        stage: stageOf(type),
        source: text ?? '',
        compiled: ask ? !!gl.getShaderParameter(shader.backing, GL.COMPILE_STATUS) : text !== null,
        log: (ask && gl.getShaderInfoLog(shader.backing)?.slice(0, MAX_TEXT)) || '',
      };
    }),
    log: (failed && gl.getProgramInfoLog(program.backing)?.slice(0, MAX_TEXT)) || '',
    linkMs: Math.round((timing.now() - startedAt) * 10) / 10,
  };
}

function report(context: Context, program: Program): void {
  const waiting = pending.get(context);
  const entry = waiting?.get(program);
  const result = entry && (entry.result ?? resultOf(context, program, entry));
  if (!entry || !result) return;
  waiting?.delete(program);
  const defined = result.shaders.map(({ source }) => SHADER_NAME.exec(source)?.[1]).find(Boolean);
  context.host.emit('program', {
    contextId: context.id,
    programId: program.entry.id,
    name: labelOf(program) || defined?.trim() || '',
    ...result,
    linkCount: program.linkCount,
    edited: !!entry.link.edit,
    uniforms: [...entry.link.uniforms.values()].map((uniform) => uniform.describe()),
    stack: program.entry.stack,
  });
}

function awaitReport(context: Context, program: Program, startedAt = timing.now()): void {
  const waiting = pending.get(context) ?? new Map<Program, Pending>();
  pending.set(context, waiting);
  waiting.set(program, { link: program.link as Link, shaders: [...program.shaders], startedAt });
}

export function reportEdit(context: Context, program: Program, startedAt: number): void {
  awaitReport(context, program, startedAt);
  report(context, program);
}

/** Reports each link between frames, by when the page has asked for its result and set its first uniforms. */
export const programReports: Observer = {
  linked: (context, program) => awaitReport(context, program),
  reflected(context, program) {
    const entry = pending.get(context)?.get(program);
    if (entry) entry.result = resultOf(context, program, entry);
  },
  tick(context, idle) {
    if (context.phase !== 'live') return;
    for (const [program, { result }] of pending.get(context) ?? []) {
      const compiling =
        !result &&
        context.has('parallel') &&
        !context.gl.getProgramParameter(program.backing, GL.COMPLETION_STATUS_KHR);
      if (compiling) context.clock.wake();
      else if (idle) reflect(context, program);
      if (program.link?.linked !== undefined) report(context, program);
    }
  },
  freed(context, resource) {
    if (!(resource instanceof Program) || !resource.link) return;
    if (resource.link.linked === undefined) pending.get(context)?.delete(resource);
    report(context, resource);
    context.host.emit('programDeleted', { contextId: context.id, programId: resource.entry.id });
  },
  collected(context, { kind, id }) {
    if (kind === 'program') context.host.emit('programDeleted', { contextId: context.id, programId: id });
  },
  revealed(context) {
    for (const program of pending.get(context)?.keys() ?? []) report(context, program);
  },
};
