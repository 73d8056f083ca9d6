import { stateOn } from '../../lifecycle/hooks.ts';
import { bytesOf } from '../shadow/arguments.ts';
import { type Commands, KeptBundle, KeptEncoder, KeptPass, type Recorder, Work } from '../shadow/encoders.ts';
import { keptOf, nativeBuffer, nativeGroup, nativeOf } from '../shadow/kept.ts';
import { noteInScope } from '../shadow/scopes.ts';
import type { Shadow } from '../shadow/shadow.ts';
import type { Wrap, Wrappers } from '../track/host.ts';
import { everyMethod, intercept } from './call.ts';

// The commands of encoders. A loss gives no notice, so all are kept until their work has been replaced or read back.

const MOST_PASSES = 256;

/** The pass that was begun last. Its commands are the most frequent calls, and need no look-up. */
const latest: { handle?: object; pass?: KeptPass } = { handle: undefined, pass: undefined };

/** Between frames, or it would keep its device alive. */
export function forgetLatestPass(): void {
  latest.handle = latest.pass = undefined;
}

const passAt = (handle: object): Recorder | undefined => (handle === latest.handle ? latest.pass : keptOf(handle));
const nativePass = (pass: Recorder): object => (pass.epoch === pass.shadow.epoch ? pass.backing : pass.native());

/** How many entries each pass of the last frame had. Its next is likely to have the same, and then need not grow. */
const passesOf = stateOn((_: Shadow) => ({ frame: 0, begun: 0, lengths: [] as number[] }));

function makeRoom(pass: KeptPass): Commands {
  const passes = passesOf(pass.shadow);
  const { frame } = pass.shadow.device.clock;
  if (frame !== passes.frame) passes.begun = 0;
  passes.frame = frame;
  pass.place = passes.begun++ % MOST_PASSES;
  pass.commands = new Array(passes.lengths[pass.place] ?? 0);
  return pass.commands;
}

/** Returns false if a pass is open, which makes the encoder invalid. */
function addWork(encoder: KeptEncoder, work: Work): boolean {
  if (encoder.pass) encoder.isInvalid = true;
  else encoder.works.push(work);
  return !encoder.pass;
}

const encoderCommand = intercept<KeptEncoder>((call) => {
  const { self: encoder, method } = call;
  const { args } = call.copy(method.includes('Texture') ? 2 : -1);
  if (method === 'clearBuffer') call.forbid(args, 0, 'COPY_DST');
  else if (method.startsWith('copy')) {
    call.forbid(args, 0, 'COPY_SRC');
    call.forbid(args, typeof args[1] === 'object' ? 1 : 2, 'COPY_DST');
  }
  const result = call.make();
  addWork(encoder, new Work(encoder.shadow, method, args));
  return result;
});

const beginPass = intercept<KeptEncoder>((call) => {
  const { self: encoder, method, args } = call.copy();
  const handle = call.make();
  const pass = new KeptPass(encoder.shadow, handle, call.recipe);
  if (addWork(encoder, new Work(encoder.shadow, method, args, makeRoom(pass)))) encoder.pass = pass;
  latest.handle = handle;
  latest.pass = pass;
  encoder.shadow.device.clock.wake();
  return handle;
});

const finishEncoder = intercept<KeptEncoder>((call) => {
  const { self: encoder, method, args } = call.copy();
  const { shadow } = encoder;
  const handle = call.make();
  const buffer = new KeptEncoder(shadow, handle, { maker: shadow.handle, method, args });
  buffer.works = encoder.works;
  buffer.isInvalid = encoder.isInvalid || !!encoder.pass;
  encoder.works = [];
  encoder.isInvalid = true;
  encoder.pass = undefined;
  noteInScope(shadow, buffer);
  return handle;
});

/** These take a part of an array that may be a whole heap. */
const PARTS: Record<string, (args: never) => unknown[] | undefined> = {
  setBindGroup: ([index, group, offsets, start, count]: [number, object, Uint32Array, number, number?]) =>
    count === undefined ? undefined : [index, group, [...offsets.subarray(start, +start + +count)]],
  setImmediates: ([offset, ...data]: [number, ArrayBuffer]) => [offset, bytesOf(...data).slice()],
};

const passCommand = intercept<Recorder>((call) => {
  const { self, method, args: given } = call;
  const isPart = method === 'setImmediates' || (method === 'setBindGroup' && given.length > 3);
  const result = (isPart ? call : call.copy()).make();
  const args = (isPart && PARTS[method](given as never)) || call.args;
  self.add(method, args);
  return result;
});

const endPass = intercept<KeptPass>((call) => {
  const { self: pass } = call;
  const encoder = keptOf(pass.recipe.maker) as KeptEncoder;
  call.make();
  pass.note('end', 0);
  passesOf(pass.shadow).lengths[pass.place] = pass.take().length;
  if (encoder.pass === pass) encoder.pass = undefined;
});

const finishBundle = intercept<Recorder>((call) => {
  const { self: encoder } = call.copy();
  const handle = call.make();
  const bundle = new KeptBundle(encoder.shadow, handle, call.recipe);
  bundle.commands = encoder.take();
  // A second `finish` gives an invalid bundle.
  encoder.note('popDebugGroup', 0);
  noteInScope(encoder.shadow, bundle);
  return handle;
});

const bufferNow = ({ shadow }: Recorder, handle: unknown): unknown => (shadow.epoch ? nativeBuffer(handle) : handle);
const groupNow = ({ shadow }: Recorder, handle: unknown): unknown => (shadow.epoch ? nativeGroup(handle) : handle);

/**
 * A frame has thousands of these. Each has a function of its own, since the engine then calls the browser directly.
 * A missing argument fails as an undefined one does.
 */
const FREQUENT: Record<string, Wrap> = {
  setPipeline: (native) =>
    function (this: object, pipeline: unknown) {
      const pass = passAt(this);
      if (!pass) return native.call(this, pipeline);
      native.call(nativePass(pass), pass.shadow.epoch ? nativeOf(pipeline) : pipeline);
      pass.note('setPipeline', 1, pipeline);
    },
  setBindGroup(native) {
    const general = passCommand(native);
    return function (this: object, ...args: unknown[]) {
      const pass = passAt(this);
      const offsets = args[2];
      if (pass && args.length === 2) {
        native.call(nativePass(pass), args[0], groupNow(pass, args[1]));
        pass.note('setBindGroup', 2, args[0], args[1]);
      } else if (pass && args.length === 3 && Array.isArray(offsets)) {
        native.call(nativePass(pass), args[0], groupNow(pass, args[1]), offsets);
        pass.note('setBindGroup', 3, args[0], args[1], offsets.slice());
      } else return general.apply(this, args);
    };
  },
  setVertexBuffer: (native) =>
    function (this: object, ...args: unknown[]) {
      const pass = passAt(this);
      if (!pass || args.length < 2) return native.apply(this, args);
      native.call(nativePass(pass), args[0], bufferNow(pass, args[1]), args[2], args[3]);
      pass.note('setVertexBuffer', 4, args[0], args[1], args[2], args[3]);
    },
  setIndexBuffer: (native) =>
    function (this: object, buffer: unknown, format: unknown, offset: unknown, size: unknown) {
      const pass = passAt(this);
      if (!pass) return native.call(this, buffer, format, offset, size);
      native.call(nativePass(pass), bufferNow(pass, buffer), format, offset, size);
      pass.note('setIndexBuffer', 4, buffer, format, offset, size);
    },
  draw: (native) =>
    function (this: object, count: unknown, instances: unknown = 1, first: unknown = 0, firstInstance: unknown = 0) {
      const pass = passAt(this);
      native.call(pass ? nativePass(pass) : this, count, instances, first, firstInstance);
      pass?.note('draw', 4, count, instances, first, firstInstance);
    },
  drawIndexed: (native) =>
    function (
      this: object,
      count: unknown,
      instances: unknown = 1,
      first: unknown = 0,
      base: unknown = 0,
      firstInstance: unknown = 0,
    ) {
      const pass = passAt(this);
      native.call(pass ? nativePass(pass) : this, count, instances, first, base, firstInstance);
      pass?.note('drawIndexed', 5, count, instances, first, base, firstInstance);
    },
};

export const encodingCalls = (): Wrappers => ({
  GPUCommandEncoder: {
    ...everyMethod('GPUCommandEncoder', encoderCommand),
    beginRenderPass: beginPass,
    beginComputePass: beginPass,
    finish: finishEncoder,
  },
  GPURenderPassEncoder: { ...everyMethod('GPURenderPassEncoder', passCommand), ...FREQUENT, end: endPass },
  GPUComputePassEncoder: { ...everyMethod('GPUComputePassEncoder', passCommand), end: endPass },
  GPURenderBundleEncoder: { ...everyMethod('GPURenderBundleEncoder', passCommand), finish: finishBundle },
});
