import { finishTask, frameEnded } from '../../lifecycle/clock.ts';
import { created, resized, shadowState } from '../../lifecycle/gpu.ts';
import { Job } from '../../lifecycle/hooks.ts';
import type { Feature } from '../../lifecycle/host.ts';
import { describeWork, restored } from '../../lifecycle/losses.ts';
import { measureScreen } from '../../memory/figures.ts';
import { boundary } from '../../platform/stack.ts';
import { timing } from '../../platform/timing.ts';
import type { Device } from './device.ts';
import { ERROR_SCOPES, listenForErrors } from './errors.ts';
import { each, type WebGpuHost, type Wrap, type Wrappers } from './host.ts';
import { after, given, Made, madeOf, stamp } from './made.ts';
import {
  addBindGroup,
  addLayout,
  addLayoutOfPipeline,
  addModule,
  addPipeline,
  addPipelineLayout,
  type PipelineRequest,
  readPipeline,
} from './pipelines.ts';
import { noteConfigured, screenBytes } from './screens.ts';
import { addBuffer, addTexture, noteDestroyed } from './storage.ts';

// The calls that every entry follows: those that make objects, and `submit`.

/** Frames that are no further apart than this are one run, and this many in a run are an animation. */
const RUN_GAP_MS = 250;
const ANIMATION_FRAMES = 5;

/** The frames that have submitted work to the present device. */
export const workOf = shadowState((_: Device) => ({ frames: 0, streak: 0, lastAt: 0 }));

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
}

/** The result is an object of its own. */
export const plain = (kind: string): Wrap => after((self, _, result: object) => stamp(result, new Made(self, kind)));
/** The result belongs to whatever made it. */
export const part = after((self, _, result: object) => stamp(result, self));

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
    createBuffer: after((self, _, raw: GPUBuffer) => addBuffer(self, raw)),
    createTexture: after((self, _, raw: GPUTexture) => addTexture(self, raw)),
    createRenderBundleEncoder: plain('render bundle'),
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
  },
};

function begin(device: Device): void {
  const { raw, queue, shadow } = device;
  const made = new Made({ device, shadow }, 'device');
  stamp(raw, made);
  stamp(queue, made);
  listenForErrors(device);
}

/** Follows what the page makes with its devices, and when it submits. */
export const tracking: Feature<WebGpuHost> = (host) => {
  host.wrap(CALLS);
  host.wrap(ERROR_SCOPES);
  created.on(host, begin);
  restored.on(host, (device, { isHidden }) => isHidden || begin(device));
  frameEnded.on(host, countFrame);
  finishTask.doneBy(host, ({ clock }) => clock.endFrame());
  describeWork.doneBy(host, (device) => ({ animated: isAnimated(device), hung: !!hasHung.run(device) }));
  measureScreen.doneBy(host, screenBytes);
};
