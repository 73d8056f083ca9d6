/** Findings that one call is enough to show, and what an attempt needs to know of the page's calls. */

import { suspicionOf } from '../../diagnosis/exceptions.ts';
import { reportFinding, reportForCycle } from '../../diagnosis/findings.ts';
import { isBlank } from '../../flat/pixels.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import type { FindingCode, Stack } from '../../log/events.ts';
import { gpuChanges } from '../../log/gpu-changes.ts';
import { boundary, callerStack, placeOf } from '../../platform/stack.ts';
import { timing } from '../../platform/timing.ts';
import { tagOf } from '../../platform/values.ts';
import { awaitedOf, type Device } from '../track/device.ts';
import { each, type WebGpuHost, type Wrappers } from '../track/host.ts';
import { after, type Made, madeOf, presentMethod } from '../track/made.ts';
import { Screen } from '../track/screens.ts';
import { Listed, nameOf, Storage, storageOf } from '../track/storage.ts';
import { workOf } from '../track/tracking.ts';
import { attemptOf, type Sighting } from './attempt.ts';

/** What is left alone for this long while the page goes on was made once and for all. */
const MADE_ONCE_MS = 2000;
const MOST_WRITES_TO_MAKE = 2;
const MAX_MESSAGE = 500;

const ASKED = 'The page asked for a new adapter, and has no device from it.';

/** The devices whose `lost` the page has asked for. */
export const listenedTo = new WeakSet<GPUDevice>();

/** Keeps the first place since `from`: a stack for each call of a loop would slow it. */
function sight(earlier: Sighting | undefined, method: string, from: number): Sighting {
  const at = timing.now();
  return earlier && earlier.at >= from ? { ...earlier, at } : { method, at, stack: callerStack() };
}

export const describeDeadCall = ({ method, stack }: Sighting) => ({
  detail: `The page still calls ${method} on the lost device.`,
  stack,
});

export function noteDeadCall(device: Device, made: Made, method: string): void {
  const { cycle } = device;
  const attempt = attemptOf(cycle);
  if (!cycle || !attempt) return;
  const from = cycle.restoredAt ?? 0;
  suspicionOf(cycle).usedAt = timing.now();
  if (made instanceof Screen) attempt.deadScreens.add(made);
  else if (made.kind === 'device') {
    const call = sight(attempt.deadCall, method, from);
    attempt.deadCall = call;
    // A page may draw on while it waits for a new device, but one that has failed waits for none.
    if (!from && cycle.report?.verdict === 'failed')
      reportForCycle(device, 'deadDeviceUsed', '', () => describeDeadCall(call));
  }
}

export function noteStaleUse(device: Device, made: Made, method: string): void {
  // A canvas that was not configured again has a finding of its own.
  if (made instanceof Screen || device.phase === 'lost') return;
  attemptOf(device.cycle)?.stale.set(made.kind, timing.now());
  const summary = made instanceof Listed ? made.summary() : undefined;
  reportForCycle(device, 'staleObject', summary?.id ?? `${made.kind} ${method}`, () => ({
    detail: `${summary ? nameOf(summary) : `A ${made.kind}`} of the lost device was passed to ${method}.`,
    stack: callerStack(),
    createdAt: summary?.stack,
  }));
}

function noteRead(self: Made, made: Made | undefined): void {
  const attempt = attemptOf(self.device.cycle);
  if (!made || !attempt || self.isStale) return;
  if (made.isStale) noteStaleUse(made.device, made, presentMethod());
  else if (made instanceof Storage) attempt.read.add(made);
  else {
    for (const held of made.holds) {
      // What was made from an old object is invalid, and has had its finding.
      if (held.isStale) attempt.stale.set(held.kind, timing.now());
      else noteRead(self, held);
    }
  }
}

function noteImage(
  self: Made,
  [{ source }, { texture }]: [GPUCopyExternalImageSourceInfo, GPUTexelCopyTextureInfo],
): void {
  const { cycle } = self.device;
  const images = attemptOf(cycle)?.fromBlankImage;
  const target = madeOf(texture);
  if (!images || !target || !cycle?.mayBeReal || images.get(target) === false) return;
  images.set(target, /Canvas|ImageBitmap/.test(tagOf(source) ?? '') && isBlank(source as ImageBitmap));
}

const reads = after((self, args: unknown[]) => noteRead(self, madeOf(args[0]) ?? madeOf(args[1])));

/** These cost too much for every frame, so they are followed only while a recovery is being judged. */
export const CLOSE_WATCH: Wrappers = {
  GPUQueue: { copyExternalImageToTexture: after(noteImage) },
  GPURenderPassEncoder: {
    ...each('setPipeline setBindGroup setVertexBuffer setIndexBuffer drawIndirect drawIndexedIndirect', reads),
    executeBundles: after((self, [bundles]: [object[]]) => {
      for (const bundle of bundles) noteRead(self, madeOf(bundle));
    }),
  },
  GPUComputePassEncoder: each('setPipeline setBindGroup dispatchWorkgroupsIndirect', reads),
};

/** Follows how the page asks for adapters and devices, and whether it listens for their loss. */
export function requestsOf(host: WebGpuHost): Wrappers {
  const usedAdapters = new WeakSet<GPUAdapter>();

  function noteObstacle(obstacle: string | undefined): void {
    for (const { cycle } of awaitedOf(host)) {
      const attempt = attemptOf(cycle);
      if (attempt) attempt.obstacle = obstacle;
    }
  }

  function awaitAnswer<T>(request: Promise<T>): Promise<T> {
    const attempts = awaitedOf(host).flatMap(({ cycle }) => attemptOf(cycle) ?? []);
    const answered = (): void => {
      for (const { requests } of attempts) requests.delete(request);
    };
    for (const { requests } of attempts) requests.add(request);
    request.then(answered, answered);
    return request;
  }

  /** Returns false if no device is waiting for its replacement. */
  function fail(code: FindingCode, detail: string, stack: Stack): boolean {
    const device = awaitedOf(host).slice(-1).pop();
    noteObstacle(detail);
    if (device) reportForCycle(device, code, placeOf(stack.slice(0, 1)), () => ({ detail, stack }));
    return !!device;
  }

  return {
    GPU: {
      requestAdapter: (native) =>
        function requestAdapter(this: GPU, ...args: unknown[]) {
          if (!awaitedOf(host).length) return native.apply(this, args);
          boundary.entry = requestAdapter;
          const stack = callerStack();
          noteObstacle(ASKED);
          return awaitAnswer<GPUAdapter | null>(native.apply(this, args)).then((adapter) => {
            if (!adapter) fail('noAdapter', 'requestAdapter gave null.', stack);
            return adapter;
          });
        },
    },
    GPUAdapter: {
      requestDevice: (native) =>
        function requestDevice(this: GPUAdapter, ...args: unknown[]) {
          boundary.entry = requestDevice;
          const stack = callerStack();
          const isReused = usedAdapters.has(this);
          const detail = 'requestDevice was called on an adapter that had already given a device.';
          if (isReused && !fail('adapterReused', detail, stack))
            reportFinding(host, 'adapterReused', placeOf(stack), () => ({ detail, stack }));
          return awaitAnswer<GPUDevice>(native.apply(this, args)).then(
            (device) => {
              usedAdapters.add(this);
              // What was asked for has come, so it was not meant for the devices that still wait.
              noteObstacle(undefined);
              return device;
            },
            (error: Error) => {
              if (!isReused)
                fail('deviceRefused', `requestDevice failed: ${error?.message}`.slice(0, MAX_MESSAGE), stack);
              throw error;
            },
          );
        },
    },
    GPUDevice: {
      // Our own look at it comes before the device is stamped.
      'get lost': (native) =>
        function (this: GPUDevice) {
          if (madeOf(this)) listenedTo.add(this);
          return native.call(this);
        },
    },
  };
}

export function checkAdapter(device: Device, { atLoss }: Cycle): void {
  const changes = gpuChanges(atLoss.gpuBefore, device.hardware).flatMap(({ name, before, after }) => {
    if (before === 'supported') return `${name} is gone`;
    return name.startsWith('max') && Number(after) < Number(before) ? `${name} fell from ${before} to ${after}` : [];
  });
  if (changes.length) reportForCycle(device, 'weakerGpu', '', () => ({ detail: `${changes.join('; ')}.` }));
}

const reported = new WeakSet<Storage>();

/** Finds textures that were rendered or computed once, and that the page has gone on without touching. */
export function findGpuOnlyContent(device: Device): void {
  const { lastAt } = workOf(device);
  for (const texture of storageOf(device)) {
    const { kind, origin, bound, writes, writtenAt, label, entry } = texture;
    const isMadeOnce = origin === 'gpu' && writes <= MOST_WRITES_TO_MAKE && lastAt - writtenAt > MADE_ONCE_MS;
    if (kind !== 'texture' || !bound || !isMadeOnce || reported.has(texture)) continue;
    reported.add(texture);
    reportFinding(device, 'gpuOnlyContent', label + placeOf(entry.stack), () => ({
      detail: `${nameOf(texture.summary())} was made on the GPU once and is only read since.`,
      createdAt: entry.stack,
    }));
  }
}
