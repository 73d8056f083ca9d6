import { tick } from '../../lifecycle/clock.ts';
import { shadowState } from '../../lifecycle/gpu.ts';
import type { Feature } from '../../lifecycle/host.ts';
import { revealing } from '../../lifecycle/losses.ts';
import type { EventPayloads } from '../../log/events.ts';
import { collected, freed } from '../../memory/ledger.ts';
import { timing } from '../../platform/timing.ts';
import * as GL from '../gl/constants.ts';
import { type Link, stageOf } from '../gl/link.ts';
import { describeUniform } from '../gl/uniforms.ts';
import { linked, Program, reflect, reflected } from '../shadow/programs.ts';
import { labelOf } from '../shadow/resource.ts';
import type { ShaderObject } from '../shadow/shaders.ts';
import type { Context } from '../track/context.ts';
import { hasExtension } from '../track/extensions.ts';
import type { WebGlHost } from '../track/host.ts';

const MAX_TEXT = 65_536;
const SHADER_NAME = /^\s*#define\s+SHADER_NAME[ \t]+(\S.{0,200})/m;

interface Pending {
  link: Link;
  startedAt: number;
  /** The objects that were linked: they have the compile logs. */
  shaders: ShaderObject[];
  result?: Pick<EventPayloads['program'], 'state' | 'shaders' | 'log' | 'linkMs'>;
}

const pendingOf = shadowState((_: Context) => new Map<Program, Pending>());

function resultOf(
  { gl, driverId }: Context,
  program: Program,
  { link, shaders, startedAt }: Pending,
): Pending['result'] {
  const failed = link.linked === false;
  return {
    state: link.linked ? 'linked' : failed ? 'failed' : 'interrupted',
    shaders: link.running.shaders.map(({ type, text }, index) => {
      const shader = shaders[index];
      // Logs cost a round trip each, so they are fetched only when something went wrong.
      const ask = failed && !shader.freed && shader.driverId === driverId && shader.compiled === text;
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
  const waiting = pendingOf(context);
  const entry = waiting.get(program);
  const result = entry && (entry.result ?? resultOf(context, program, entry));
  if (!entry || !result) return;
  waiting.delete(program);
  const defined = result.shaders.map(({ source }) => SHADER_NAME.exec(source)?.[1]).find(Boolean);
  context.host.emit('program', {
    contextId: context.id,
    programId: program.entry.id,
    name: labelOf(program) || defined?.trim() || '',
    ...result,
    linkCount: program.linkCount,
    edited: !!entry.link.edit,
    uniforms: [...entry.link.uniforms.values()].map(describeUniform),
    stack: program.entry.stack,
  });
}

function awaitReport(context: Context, program: Program, startedAt = timing.now()): void {
  pendingOf(context).set(program, { link: program.link as Link, shaders: [...program.shaders], startedAt });
}

export function reportEdit(context: Context, program: Program, startedAt: number): void {
  awaitReport(context, program, startedAt);
  report(context, program);
}

function reportFinishedLinks(context: Context, idle: boolean): void {
  if (context.phase !== 'live') return;
  for (const [program, { result }] of pendingOf(context)) {
    const compiling =
      !result &&
      hasExtension(context, 'parallel') &&
      !context.gl.getProgramParameter(program.backing, GL.COMPLETION_STATUS_KHR);
    if (compiling) context.clock.wake();
    else if (idle) reflect(context, program);
    if (program.link?.linked !== undefined) report(context, program);
  }
}

/** Reports each link between frames, by when the page has asked for its result and set its first uniforms. */
export const programReports: Feature<WebGlHost> = (host) => {
  linked.on(host, (context, program) => awaitReport(context, program));
  reflected.on(host, (context, program) => {
    const entry = pendingOf(context).get(program);
    if (entry) entry.result = resultOf(context, program, entry);
  });
  tick.on(host, reportFinishedLinks);
  freed.on(host, (context, resource) => {
    if (!(resource instanceof Program) || !resource.link) return;
    if (resource.link.linked === undefined) pendingOf(context).delete(resource);
    report(context, resource);
    host.emit('programDeleted', { contextId: context.id, programId: resource.entry.id });
  });
  collected.on(host, (context, { kind, id }) => {
    if (kind === 'program') host.emit('programDeleted', { contextId: context.id, programId: id });
  });
  revealing.on(host, (context) => {
    for (const program of pendingOf(context).keys()) report(context, program);
  });
};
