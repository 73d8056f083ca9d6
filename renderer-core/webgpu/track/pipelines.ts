import { Hook } from '../../lifecycle/hooks.ts';
import type { Stack } from '../../log/events.ts';
import { track } from '../../memory/ledger.ts';
import { callerStack } from '../../platform/stack.ts';
import type { Device } from './device.ts';
import { labelOfObject } from './identity.ts';
import { given, Made, stamp } from './made.ts';
import { Listed, Storage } from './storage.ts';
import { writableBindings } from './writable.ts';

// Modules, pipelines, layouts and bind groups: what each was made from, and which bindings a shader can write.

const STAGES = ['vertex', 'fragment', 'compute'] as const;

export class Module extends Listed {
  private writable?: { groups: number[][] | undefined };

  constructor(
    owner: Made,
    label: string,
    readonly source: string,
  ) {
    super(owner, 'shader', label);
  }

  /** An automatic layout does not tell what it allows, so the source is read. */
  writableIn(group: number): number[] | undefined {
    this.writable ??= { groups: writableBindings(this.source) };
    const { groups } = this.writable;
    return groups && (groups[group] ?? []);
  }
}

export class Layout extends Made {
  constructor(
    owner: Made,
    /** Undefined if any binding may be. */
    readonly writable: number[] | undefined,
  ) {
    super(owner, 'bind group layout');
  }
}

export class BindGroup extends Made {
  /** What a shader can write through it. */
  readonly targets: Made[] = [];
}

/** A pipeline that the page has asked for. */
export interface PipelineRequest {
  made: Made;
  label: string;
  kind: 'render' | 'compute';
  stages: { stage: string; module: Module; entryPoint?: string }[];
  stack: Stack;
}

export const moduleMade = new Hook<Device, Module, GPUShaderModule>();
/** It gets the pipeline, or why the browser has refused to give one. */
export const pipelineMade = new Hook<Device, PipelineRequest, GPURenderPipeline | GPUComputePipeline | string>();

export function addModule(owner: Made, { code }: GPUShaderModuleDescriptor, raw: GPUShaderModule): void {
  const module = new Module(owner, labelOfObject(raw), `${code}`);
  stamp(raw, module);
  if (module.isStale) return;
  track(owner.device, module);
  moduleMade.notify(owner.device, module, raw);
}

type PipelineDescriptor = GPUPipelineDescriptorBase & Partial<Record<(typeof STAGES)[number], GPUProgrammableStage>>;

export function readPipeline(owner: Made, descriptor: PipelineDescriptor): PipelineRequest {
  const stages = STAGES.flatMap((stage) => {
    const module = given(owner, descriptor[stage]?.module);
    return module instanceof Module ? { stage, module, entryPoint: descriptor[stage]?.entryPoint } : [];
  });
  const layout = given(owner, descriptor.layout);
  return {
    made: new Made(owner, 'pipeline', [...stages.map(({ module }) => module), ...(layout ? [layout] : [])]),
    label: labelOfObject({ label: `${descriptor.label ?? ''}` }),
    kind: descriptor.compute ? 'compute' : 'render',
    stages,
    stack: callerStack(),
  };
}

export function addPipeline(request: PipelineRequest, result: GPURenderPipeline | GPUComputePipeline | string): void {
  const { made } = request;
  if (typeof result === 'object') stamp(result, made);
  if (!made.isStale) pipelineMade.notify(made.device, request, result);
}

export function addLayout(owner: Made, { entries }: GPUBindGroupLayoutDescriptor, raw: object): void {
  const writable = [...entries].filter(
    ({ buffer, storageTexture }) =>
      buffer?.type === 'storage' || (storageTexture && storageTexture.access !== 'read-only'),
  );
  stamp(
    raw,
    new Layout(
      owner,
      writable.map(({ binding }) => binding),
    ),
  );
}

export function addLayoutOfPipeline(pipeline: Made, group: number, raw: object): void {
  const explicit = pipeline.holds.find((made) => !(made instanceof Module))?.holds[group];
  const lists = explicit ? [] : pipeline.holds.map((made) => (made instanceof Module ? made.writableIn(group) : []));
  stamp(raw, explicit ?? new Layout(pipeline, lists.includes(undefined) ? undefined : (lists.flat() as number[])));
}

export function addPipelineLayout(owner: Made, { bindGroupLayouts }: GPUPipelineLayoutDescriptor, raw: object): void {
  const layouts = [...bindGroupLayouts].map((layout) => given(owner, layout) ?? new Layout(owner, []));
  stamp(raw, new Made(owner, 'pipeline layout', layouts));
}

export function addBindGroup(owner: Made, descriptor: GPUBindGroupDescriptor, raw: object): void {
  const layout = given(owner, descriptor.layout) as Layout | undefined;
  const group = new BindGroup(owner, 'bind group', layout ? [layout] : []);
  for (const { binding, resource } of descriptor.entries) {
    const made = given(owner, (resource as GPUBufferBinding).buffer ?? resource);
    if (!made) continue;
    group.holds.push(made);
    if (made instanceof Storage) made.bound = true;
    if (layout?.writable?.includes(binding)) group.targets.push(made);
  }
  stamp(raw, group);
}
