import { finishTask, frameEnded, tick } from '../../lifecycle/clock.ts';
import { created, resized, shadowState } from '../../lifecycle/gpu.ts';
import { Job } from '../../lifecycle/hooks.ts';
import type { Feature } from '../../lifecycle/host.ts';
import { describeWork, restored, revealing } from '../../lifecycle/losses.ts';
import { measureScreen } from '../../memory/figures.ts';
import { boundary } from '../../platform/stack.ts';
import { timing } from '../../platform/timing.ts';
import type { Device } from './device.ts';
import { ERROR_SCOPES, listenForErrors } from './errors.ts';
import { BUFFER } from './flags.ts';
import { each, type WebGpuHost, type Wrap, type Wrappers } from './host.ts';
import { after, given, Made, madeOf, madeOfBuffer, madeOfQueue, stamp } from './made.ts';
import {
  addBindGroup,
  addLayout,
  addLayoutOfPipeline,
  addModule,
  addPipeline,
  addPipelineLayout,
  BindGroup,
  type PipelineRequest,
  readPipeline,
} from './pipelines.ts';
import { noteConfigured, type Screen, screenBytes } from './screens.ts';
import { addBuffer, addTexture, isTarget, noteDestroyed, Storage } from './storage.ts';

// The calls that are always followed. None is a command of a render pass, of which a frame has thousands.

/** Frames that are no further apart than this are one run, and this many in a run are an animation. */
const RUN_GAP_MS = 250;
const ANIMATION_FRAMES = 5;
/** Buffer writes are followed for this many frames after a buffer is made, and then in one frame of so many. */
const SETTLING_FRAMES = 10;
const SAMPLED_EVERY = 8;

/** The frames that have submitted work to the present device. */
export const workOf = shadowState((_: Device) => ({ frames: 0, streak: 0, lastAt: 0, grewInFrame: 0 }));

/** Whether the GPU had left work unfinished for so long that a driver would reset it. */
export const hasHung = new Job<Device, [], boolean>();

export const isAnimated = (device: Device): boolean =>
  workOf(device).streak >= ANIMATION_FRAMES && timing.now() - workOf(device).lastAt < RUN_GAP_MS;

function countFrame(device: Device): void {
  const work = workOf(device);
  const now = timing.now();
  work.frames++;
  work.streak = now - work.lastAt < RUN_GAP_MS ? work.streak + 1 : 1;
  work.lastAt = now;
  const hasSettled = work.frames > work.grewInFrame + SETTLING_FRAMES && work.streak >= ANIMATION_FRAMES;
  device.isSteady = hasSettled && work.frames % SAMPLED_EVERY > 0;
}

const isUnfilled = ({ usage, mapState }: GPUBuffer): boolean =>
  mapState === 'unmapped' && (usage & (BUFFER.COPY_DST | BUFFER.MAP_READ)) === BUFFER.COPY_DST;

function unsettle(device: Device): void {
  device.isSteady = false;
  workOf(device).grewInFrame = workOf(device).frames;
}

/** The result belongs to whatever made it. */
const part = after((self, _, result: object) => stamp(result, self));
const plain = (kind: string): Wrap => after((self, _, result: object) => stamp(result, new Made(self, kind)));

/** A copy names a buffer, or a place in a buffer or texture. */
type Place = { buffer?: object; texture?: object };
const placeIn = (self: Made, place: Place): Made | undefined => given(self, place.texture ?? place.buffer ?? place);

function noteUpload(self: Made, place: Place): void {
  const target = placeIn(self, place);
  if (target instanceof Storage) target.writtenByPage();
  else if (isTarget(target)) target.writtenByGpu(false);
}

/** Data that comes through a staging buffer is still the page's. */
function noteCopy(self: Made, from: Place, to: Place): void {
  const [source, target] = [placeIn(self, from), placeIn(self, to)];
  if (source instanceof Storage) source.copied = true;
  const isUpload = source instanceof Storage && source.origin === 'page' && !source.writes;
  if (isUpload && target instanceof Storage) target.writtenByPage();
  else if (isTarget(target)) target.writtenByGpu(false);
}

function noteAttachment(self: Made, view: unknown, loadOp?: string): void {
  const target = given(self, view);
  if (isTarget(target)) target.writtenByGpu(loadOp === 'load');
}

const asyncPipeline: Wrap = (native) => {
  let request: PipelineRequest | undefined;
  const call = after((self, [descriptor]: [never]) => {
    request = readPipeline(self, descriptor);
  })(native);
  return function (this: GPUDevice, ...args: unknown[]) {
    request = undefined;
    const result: Promise<GPURenderPipeline> = call.apply(this, args);
    const asked = request as PipelineRequest | undefined;
    request = undefined;
    if (!asked) return result;
    // The page gets this promise, so that a rejection which it does not handle is still reported.
    return result.then(
      (pipeline) => {
        addPipeline(asked, pipeline);
        return pipeline;
      },
      (error) => {
        addPipeline(asked, `${error?.message}`);
        throw error;
      },
    );
  };
};

function isUploadedOn(queue: Made, raw: unknown): boolean {
  const buffer = madeOfBuffer(raw) as Storage | undefined;
  return buffer?.shadow === queue.shadow && buffer.isUploaded;
}

/** A frame may have thousands of these, and in a steady animation they tell nothing new. */
const writeBuffer: Wrap = (native) => {
  const follow = after((self, args: [Place]) => noteUpload(self, args[0]))(native);
  return function (this: GPUQueue, ...args: unknown[]) {
    const queue = madeOfQueue(this);
    const isKnown = queue && !queue.isStale && (queue.device.isSteady || isUploadedOn(queue, args[0]));
    return isKnown ? native.apply(this, args) : follow.apply(this, args);
  };
};

const destroy: Wrap = (native) =>
  function (this: object) {
    native.call(this);
    noteDestroyed(this);
  };

const PIPELINE = {
  getBindGroupLayout: after((pipeline, [group]: [number], raw: object) => addLayoutOfPipeline(pipeline, group, raw)),
};

const CALLS: Wrappers = {
  GPUDevice: {
    createBuffer: after((self, _, raw: GPUBuffer) => {
      addBuffer(self, raw);
      if (isUnfilled(raw)) unsettle(self.device);
    }),
    createTexture: after((self, _, raw: GPUTexture) => addTexture(self, raw)),
    createSampler: plain('sampler'),
    createQuerySet: plain('query set'),
    createRenderBundleEncoder: plain('render bundle'),
    createCommandEncoder: part,
    createShaderModule: after((self, [descriptor]: [never], raw: never) => addModule(self, descriptor, raw)),
    createBindGroupLayout: after((self, [descriptor]: [never], raw: never) => addLayout(self, descriptor, raw)),
    createPipelineLayout: after((self, [descriptor]: [never], raw: never) => addPipelineLayout(self, descriptor, raw)),
    createBindGroup: after((self, [descriptor]: [never], raw: never) => addBindGroup(self, descriptor, raw)),
    ...each(
      'createRenderPipeline createComputePipeline',
      after((self, [descriptor]: [never], raw: never) => addPipeline(readPipeline(self, descriptor), raw)),
    ),
    ...each('createRenderPipelineAsync createComputePipelineAsync', asyncPipeline),
  },
  GPUQueue: {
    submit: after(({ device, isStale }) => {
      if (!isStale) device.clock.touch();
    }),
    writeBuffer,
    writeTexture: after((self, args: [Place]) => noteUpload(self, args[0])),
    copyExternalImageToTexture: after((self, args: [unknown, Place]) => noteUpload(self, args[1])),
  },
  GPUCommandEncoder: {
    beginRenderPass: after((self, [descriptor]: [GPURenderPassDescriptor], pass: object) => {
      stamp(pass, self);
      for (const color of descriptor.colorAttachments) {
        noteAttachment(self, color?.view, color?.loadOp);
        noteAttachment(self, color?.resolveTarget);
      }
      noteAttachment(self, descriptor.depthStencilAttachment?.view);
    }),
    beginComputePass: part,
    // It may be called with or without the offsets.
    copyBufferToBuffer: after((self, args: Place[]) => noteCopy(self, args[0], args[madeOf(args[1]) ? 1 : 2])),
    ...each(
      'copyBufferToTexture copyTextureToBuffer copyTextureToTexture',
      after((self, [from, to]: Place[]) => noteCopy(self, from, to)),
    ),
    clearBuffer: after((self, [buffer]: [Place]) => noteUpload(self, buffer)),
    resolveQuerySet: after((self, args: Place[]) => noteCopy(self, args[0], args[3])),
  },
  GPUComputePassEncoder: {
    setBindGroup: after((self, args: unknown[]) => {
      const group = given(self, args[1]);
      if (!(group instanceof BindGroup)) return;
      for (const target of group.targets) target.writtenByGpu(target instanceof Storage && target.kind === 'buffer');
    }),
  },
  GPURenderBundleEncoder: {
    ...each(
      'setPipeline setBindGroup setVertexBuffer setIndexBuffer drawIndirect drawIndexedIndirect',
      after((bundle, args: unknown[]) => {
        const made = given(bundle, args[0]) ?? given(bundle, args[1]);
        if (made) bundle.holds.push(made);
      }),
    ),
    finish: part,
  },
  GPURenderPipeline: PIPELINE,
  GPUComputePipeline: PIPELINE,
  GPUBuffer: { destroy },
  GPUTexture: { destroy, createView: part },
  GPUCanvasContext: {
    configure: (native) =>
      function (this: GPUCanvasContext, ...args: [GPUCanvasConfiguration]) {
        native.apply(this, args);
        boundary.entry = this.configure;
        noteConfigured(this, args[0]);
        const device = madeOf(this)?.device;
        if (device) resized.notify(device);
      },
    unconfigure: (native) =>
      function (this: GPUCanvasContext) {
        native.call(this);
        stamp(this, undefined);
      },
    getCurrentTexture: after((screen: Screen, _, texture: GPUTexture) => {
      stamp(texture, screen);
      screen.texture = texture;
    }),
  },
};

function begin(device: Device): void {
  const { raw, queue, shadow } = device;
  const made = new Made({ device, shadow }, 'device');
  stamp(raw, made);
  stamp(queue, made);
  listenForErrors(device);
}

/** Follows what the page makes with its devices, what it fills that with, and when it submits. */
export const tracking: Feature<WebGpuHost> = (host) => {
  host.wrap(CALLS);
  host.wrap(ERROR_SCOPES);
  created.on(host, begin);
  restored.on(host, (device, { isHidden }) => isHidden || begin(device));
  frameEnded.on(host, countFrame);
  tick.on(host, (device, isIdle) => isIdle && unsettle(device));
  revealing.on(host, unsettle);
  finishTask.doneBy(host, ({ clock }) => clock.endFrame());
  describeWork.doneBy(host, (device) => ({ animated: isAnimated(device), hung: !!hasHung.run(device) }));
  measureScreen.doneBy(host, screenBytes);
};
