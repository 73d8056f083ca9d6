import type { Feature } from '../../lifecycle/host.ts';
import { timing } from '../../platform/timing.ts';
import { each, type WebGpuHost, type Wrap, type Wrappers } from './host.ts';
import { after, given, type Made, madeOf, madeOfBuffer, stamp } from './made.ts';
import { BindGroup } from './pipelines.ts';
import { Screen } from './screens.ts';
import { followSteadiness, steady } from './steadiness.ts';
import { Storage } from './storage.ts';
import { part, plain } from './tracking.ts';

// The calls that only diagnosis follows. None is a command of a render pass, of which a frame has thousands.

function writtenByPage(storage: Storage): void {
  storage.origin = 'page';
  storage.buildingFrames = 0;
}

/** `keeps` if the write may build on what was there. */
function writtenByGpu(target: Made | undefined, keeps: boolean): void {
  if (target instanceof Screen) target.drawnTo = true;
  if (!(target instanceof Storage)) return;
  const { frame } = target.device.clock;
  target.origin ??= 'gpu';
  if (!keeps) target.buildingFrames = 0;
  if (frame === target.writtenFrame) return;
  target.writtenFrame = frame;
  target.writtenAt = timing.now();
  target.writes++;
  // A buffer that nothing had filled is more likely an output than a simulation's state.
  if (keeps && (target.kind === 'texture' || target.origin === 'page')) target.buildingFrames++;
}

/** A copy names a buffer, or a place in a buffer or texture. */
type Place = { buffer?: object; texture?: object };
const placeIn = (self: Made, place: Place): Made | undefined => given(self, place.texture ?? place.buffer ?? place);

function noteUpload(self: Made, place: Place): void {
  const target = placeIn(self, place);
  if (target instanceof Storage) writtenByPage(target);
  else writtenByGpu(target, false);
}

/** Data that comes through a staging buffer is still the page's. */
function noteCopy(self: Made, from: Place, to: Place): void {
  const [source, target] = [placeIn(self, from), placeIn(self, to)];
  if (source instanceof Storage) source.copied = true;
  const isUpload = source instanceof Storage && source.origin === 'page' && !source.writes;
  if (isUpload && target instanceof Storage) writtenByPage(target);
  else writtenByGpu(target, false);
}

function noteAttachment(self: Made, view: unknown, loadOp?: string): void {
  writtenByGpu(given(self, view), loadOp === 'load');
}

/** Whether another upload would tell nothing new. */
function isUploadedOn(queue: GPUQueue, raw: unknown): boolean {
  const buffer = madeOfBuffer(raw) as Storage | undefined;
  return (
    buffer?.device.queue === queue &&
    buffer.shadow === buffer.device.shadow &&
    buffer.origin === 'page' &&
    !buffer.buildingFrames
  );
}

const noteWrite = after((self, [buffer]: [Place]) => noteUpload(self, buffer))(() => {}, 'writeBuffer');

/** A frame may have thousands of these, and in a steady animation they tell nothing new. */
const writeBuffer: Wrap = (native) =>
  function (this: GPUQueue, ...args: unknown[]) {
    native.apply(this, args);
    if (this !== steady.queue && !isUploadedOn(this, args[0])) noteWrite.call(this, args[0]);
  };

const CALLS: Wrappers = {
  GPUDevice: {
    createSampler: plain('sampler'),
    createQuerySet: plain('query set'),
    createCommandEncoder: part,
  },
  GPUQueue: {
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
      for (const target of group.targets) writtenByGpu(target, target instanceof Storage && target.kind === 'buffer');
    }),
  },
  GPUCanvasContext: {
    getCurrentTexture: after((screen: Screen, _, texture: GPUTexture) => {
      stamp(texture, screen);
      screen.texture = texture;
    }),
  },
};

/** Follows what the page fills its buffers, textures and canvases with. */
export const filling: Feature<WebGpuHost> = (host) => {
  host.wrap(CALLS);
  followSteadiness(host);
};
