import { created } from '../../lifecycle/gpu.ts';
import { stateOn } from '../../lifecycle/hooks.ts';
import type { Feature } from '../../lifecycle/host.ts';
import { lost } from '../../lifecycle/losses.ts';
import { simulated } from '../../lifecycle/simulated.ts';
import type { Faults } from '../../log/events.ts';
import { boundary, callerStack } from '../../platform/stack.ts';
import { timing } from '../../platform/timing.ts';
import { awaitedOf, type Device, disguiseLoss } from '../track/device.ts';
import { each, LEVELS, type WebGpuHost, type Wrap, type Wrappers, wrapForAWhile } from '../track/host.ts';
import { madeOf } from '../track/made.ts';
import { disguise, loseDevice, outageOf, waitOut } from './lose.ts';
import { withinBudget } from './memory-budget.ts';
import { refuseWhatItLacks, weaken } from './weaker-adapter.ts';

/** The calls that `loseAtCall` counts. */
const COUNTED = {
  GPUDevice:
    'createBuffer createTexture createSampler createShaderModule createBindGroup createRenderPipeline createComputePipeline createRenderPipelineAsync createComputePipelineAsync createCommandEncoder',
  GPUQueue: 'submit writeBuffer writeTexture copyExternalImageToTexture',
  GPUBuffer: 'mapAsync',
  GPUCommandEncoder: 'beginRenderPass beginComputePass finish',
  GPURenderPassEncoder: 'draw drawIndexed drawIndirect drawIndexedIndirect',
  GPUComputePassEncoder: 'dispatchWorkgroups dispatchWorkgroupsIndirect',
};

interface State {
  armed: Faults;
  /** A device has been lost since then, or was waiting to be replaced. */
  hasLost: boolean;
  stopCounting?: () => void;
}

const stateOf = stateOn((_: WebGpuHost): State => ({ armed: {}, hasLost: false }));

function countCalls(lastCall: number, spend: () => void): Wrappers {
  const counts = new WeakMap<Device, number>();
  let isSpent = false;
  const count: Wrap = (native) =>
    function wrapper(this: object, ...args: unknown[]) {
      const made = madeOf(this);
      if (made?.device.isAlive && !made.isStale && !isSpent) {
        const { device } = made;
        counts.set(device, (counts.get(device) ?? 0) + 1);
        isSpent = counts.get(device) === lastCall;
        if (isSpent) {
          boundary.entry = wrapper;
          const label = {
            ...simulated(`A loss was simulated at call ${lastCall}, ${native.name}.`),
            stack: callerStack(),
          };
          spend();
          loseDevice(device, label);
        }
      }
      return native.apply(this, args);
    };
  return Object.fromEntries(Object.entries(COUNTED).map(([className, names]) => [className, each(names, count)]));
}

/** `faults` have been checked. `rearm` replaces them in the whole realm, once one of them is spent. */
export function armDevices(host: WebGpuHost, faults: Faults, rearm: (faults: Faults) => void): void {
  const state = stateOf(host);
  const outage = outageOf(host);
  const spend = (): void => rearm({ ...faults, loseAtCall: undefined });
  state.stopCounting?.();
  state.stopCounting = faults.loseAtCall ? wrapForAWhile(host, countCalls(faults.loseAtCall, spend)) : undefined;
  state.armed = faults;
  state.hasLost = awaitedOf(host).length > 0;
  if (outage.endsAt === Number.POSITIVE_INFINITY) outage.endsAt = 0;
}

/** Simulates a GPU that goes away, comes back weaker, or has little memory. */
export const faults: Feature<WebGpuHost> = (host) => {
  const state = stateOf(host);
  const outage = outageOf(host);

  const requestAdapter: Wrap = (native) =>
    function (this: GPU, ...args: unknown[]) {
      const waitMs = outage.endsAt - timing.now();
      const weakerGpu = state.hasLost ? state.armed.weakerGpu : undefined;
      if (waitMs <= 0 && !weakerGpu) return native.apply(this, args);
      if (waitMs === Number.POSITIVE_INFINITY) return Promise.resolve(null);
      // After a real crash too, the answer comes once the GPU is back.
      return waitOut(host, waitMs)
        .then(() => native.apply(this, args))
        .then((adapter: GPUAdapter | null) => {
          if (adapter && weakerGpu) weaken(adapter, weakerGpu);
          return adapter;
        });
    };

  host.wrap(
    {
      GPU: { requestAdapter },
      GPUAdapter: { requestDevice: refuseWhatItLacks },
      GPUDevice: each(
        'createBuffer createTexture',
        withinBudget(() => state.armed.memoryBudget),
      ),
    },
    LEVELS.faults,
  );
  disguiseLoss.doneBy(host, disguise);
  lost.on(host, (_, { label, lostAt, atLoss: { plannedOutageMs } }) => {
    // The browser takes a while to resolve `lost`, and the outage counts from then.
    if (plannedOutageMs) outage.endsAt = Math.max(outage.endsAt, lostAt + plannedOutageMs);
    state.hasLost ||= label.cause !== 'deliberate';
  });
  created.on(host, (device) => {
    if (state.armed.loseAtStartUp) loseDevice(device, simulated('A loss during start-up was simulated.'));
  });
};
