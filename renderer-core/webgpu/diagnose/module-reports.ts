import { noteActivity } from '../../lifecycle/causes.ts';
import { tick } from '../../lifecycle/clock.ts';
import { shadowState } from '../../lifecycle/gpu.ts';
import type { Feature } from '../../lifecycle/host.ts';
import { revealing } from '../../lifecycle/losses.ts';
import type { PipelineReport } from '../../log/events.ts';
import { LIMITS } from '../../log/limits.ts';
import { collected } from '../../memory/ledger.ts';
import { outsideZones, timing } from '../../platform/timing.ts';
import { type Weak, weakly } from '../../platform/weak.ts';
import type { Device } from '../track/device.ts';
import { errorSeen, quietly } from '../track/errors.ts';
import type { WebGpuHost } from '../track/host.ts';
import { type Module, moduleMade, type PipelineRequest, pipelineMade } from '../track/pipelines.ts';

const MAX_PIPELINES = 100;
const MAX_ERRORS = 20;
const MAX_ERROR_LENGTH = 2000;
/** Each report repeats the source, so a module that keeps gaining pipelines is reported no more often than this. */
const PAUSE_MS = 1000;
const NOT_VALID = 'It is not valid. The error went to a scope of the page.';

interface Result {
  failed: boolean;
  log: string;
  ms: number;
}

interface Notes {
  handle: GPUShaderModule;
  /** Absent until the compiler has answered. */
  result?: Result;
  /** What runs in place of the page's code. */
  edit?: Result & { source: string };
  made: Weak<GPUPipelineBase>[];
  pipelines: PipelineReport[];
  reportedAt?: number;
}

const notes = new WeakMap<Module, Notes>();
const stateOf = shadowState((_: Device) => ({
  changed: new Set<Module>(),
  /** Messages about pipelines that have reached the page, and that no report has taken yet. */
  errors: [] as string[],
}));

function noteChange(module: Module): void {
  if (module.isStale) return;
  stateOf(module.device).changed.add(module);
  module.device.clock.wake();
}

/** In the form of the browser's console, which the panel reads. */
export const describeMessages = (messages: readonly GPUCompilationMessage[]): string =>
  messages
    .map(
      ({ lineNum, linePos, type, message }) =>
        `:${lineNum}:${linePos} ${type === 'error' ? type : 'warning'}: ${message}`,
    )
    .join('\n')
    .slice(0, LIMITS.text);

/** The page's module, and the latest pipelines that it has made from that and still holds. */
export function handlesOf(module: Module): { module: GPUShaderModule; pipelines: GPUPipelineBase[] } {
  const { handle, made } = notes.get(module) as Notes;
  return { module: handle, pipelines: made.flatMap((pipeline) => pipeline.deref() ?? []) };
}

export function reportEdit(module: Module, source: string, messages: readonly GPUCompilationMessage[]): void {
  const noted = notes.get(module) as Notes;
  noted.edit = source === module.source ? undefined : { source, failed: false, log: describeMessages(messages), ms: 0 };
  report(module.device, module);
}

function noteModule(device: Device, module: Module, raw: GPUShaderModule): void {
  const noted: Notes = { handle: raw, pipelines: [], made: [] };
  const startedAt = timing.now();
  const noteResult = ({ messages }: GPUCompilationInfo): void => {
    const log = describeMessages(messages);
    const ms = Math.round((timing.now() - startedAt) * 10) / 10;
    if (!device.doomed) noted.result = { failed: messages.some(({ type }) => type === 'error'), log, ms };
    noteChange(module);
  };
  notes.set(module, noted);
  stateOf(device).changed.add(module);
  outsideZones(() => raw.getCompilationInfo().then(noteResult, () => {}));
}

function notePipeline(device: Device, request: PipelineRequest, result: GPUPipelineBase | string): void {
  const { label: name, kind, stages, stack } = request;
  const modules = [...new Set(stages.map(({ module }) => module))];
  const list = (error?: string): void => {
    for (const module of modules) {
      const entryPoints = stages.flatMap((each) =>
        each.module === module ? `${each.stage} ${each.entryPoint ?? ''}`.trim().slice(0, LIMITS.label) : [],
      );
      const pipelines = notes.get(module)?.pipelines ?? [];
      if (pipelines.push({ name, kind, entryPoints, error, stack }) > MAX_PIPELINES) pipelines.shift();
      noteChange(module);
    }
  };
  noteActivity(device, { kind: 'link', detail: `Created the ${kind} pipeline ${name}`.trim(), stack });
  if (typeof result === 'string') list(result.slice(0, MAX_ERROR_LENGTH));
  else {
    for (const { made = [] } of modules.map((module): Partial<Notes> => notes.get(module) ?? {}))
      if (made.push(weakly(result)) > MAX_PIPELINES) made.shift();
    // Nothing tells whether a pipeline is valid, but an invalid one gives no layout.
    void quietly(device, () => result.getBindGroupLayout(0)).then((error) =>
      list(error && /invalid/i.test(error.message) ? NOT_VALID : undefined),
    );
  }
}

function noteError(device: Device, { message }: GPUError): void {
  const { errors } = stateOf(device);
  if (/Create(Render|Compute)Pipeline/.test(message) && errors.push(message) > MAX_ERRORS) errors.shift();
}

function report(device: Device, module: Module): void {
  const noted = notes.get(module) as Notes;
  const { edit, pipelines, result = edit } = noted;
  const { changed, errors } = stateOf(device);
  changed.delete(module);
  noted.reportedAt = timing.now();
  for (const pipeline of pipelines.filter(({ error }) => error === NOT_VALID)) {
    const message = errors.find((each) => !pipeline.name || each.includes(`"${pipeline.name}"`));
    if (message) pipeline.error = message.slice(0, MAX_ERROR_LENGTH);
    // Without a name, the order of the errors is all that tells whose each is.
    if (message && !pipeline.name) errors.splice(errors.indexOf(message), 1);
  }
  const { failed = false, log = '', ms = 0 } = edit ?? result ?? {};
  const source = (edit ?? module).source.slice(0, LIMITS.shaderSource);
  device.host.emit('program', {
    contextId: device.id,
    programId: module.entry.id,
    name: module.label || pipelines.find(({ name }) => name)?.name || '',
    state: !result ? 'interrupted' : failed || (!edit && pipelines.some(({ error }) => error)) ? 'failed' : 'linked',
    shaders: [{ stage: 'module', source, compiled: !failed, log }],
    log: '',
    linkMs: ms,
    linkCount: 1,
    edited: !!edit,
    uniforms: [],
    pipelines: pipelines.map((pipeline) => ({ ...pipeline })),
    stack: module.entry.stack,
  });
}

function reportChanged(device: Device): void {
  for (const module of stateOf(device).changed) {
    const { result, reportedAt = Number.NEGATIVE_INFINITY } = notes.get(module) as Notes;
    if (!result) continue;
    if (timing.now() - reportedAt >= PAUSE_MS) report(device, module);
    else device.clock.wake();
  }
}

/** Reports each WGSL module, with its compiler's messages and the pipelines that are made from it. */
export const moduleReports: Feature<WebGpuHost> = (host) => {
  moduleMade.on(host, noteModule);
  pipelineMade.on(host, notePipeline);
  errorSeen.on(host, noteError);
  tick.on(host, reportChanged);
  revealing.on(host, (device) => {
    for (const module of stateOf(device).changed) report(device, module);
  });
  collected.on(host, ({ id: contextId }, { kind, id }) => {
    if (kind === 'shader') host.emit('programDeleted', { contextId, programId: id });
  });
};
