import { handOver, loseDeliberately } from '../../lifecycle/losses.ts';
import { isObject } from '../../platform/values.ts';
import { ExternalTexture } from '../content/images.ts';
import { failureOf } from '../recover/redo.ts';
import { adapterOptions } from '../recover/replacement.ts';
import { copyOf } from '../shadow/arguments.ts';
import { KeptBindGroup } from '../shadow/bind-groups.ts';
import { addedToBuffer, KeptBuffer } from '../shadow/buffers.ts';
import { Content } from '../shadow/content.ts';
import { bindingsOf, KeptEncoder, Recorder } from '../shadow/encoders.ts';
import { calledOn, Kept, keptOf, type Recipe } from '../shadow/kept.ts';
import { noteInScope } from '../shadow/scopes.ts';
import type { Shadow } from '../shadow/shadow.ts';
import { Stored } from '../shadow/stored.ts';
import { addedToTexture, KeptTexture, KeptView } from '../shadow/textures.ts';
import { TEXTURE } from '../track/flags.ts';
import { each, type Wrap, type Wrappers } from '../track/host.ts';
import { DESTROY_CALLED } from '../track/identity.ts';
import { isUnseen } from '../track/made.ts';
import { answerTruly } from './answers.ts';
import { Call, everyMethod, intercept } from './call.ts';
import { endMapping, MAPPING, mappingsOf } from './mapping.ts';

// The calls that make and destroy objects.

type Keep = (shadow: Shadow, handle: never, recipe: Recipe) => Kept;

const MOST_QUERIES = 4096;

/** The methods whose result needs more than its recipe. */
const KEEPERS: Record<string, Keep> = {
  createRenderBundleEncoder: (...made) => new Recorder(...made),
  importExternalTexture: (shadow, handle, recipe) => keptOf(handle) ?? new ExternalTexture(shadow, handle, recipe),
  createBindGroup(shadow, handle, recipe) {
    const group = new KeptBindGroup(shadow, handle, recipe);
    if (group.mayWrite) bindingsOf(shadow).areWritable = true;
    return group;
  },
  createQuerySet(shadow, handle: GPUQuerySet, recipe) {
    const content = new Content(handle, 0, Math.min(handle.count, MOST_QUERIES));
    content.canBeRead = false;
    return new Stored(shadow, handle, recipe, content);
  },
};

/** The browser throws for a format that its device lacks, which the page cannot expect of a weaker one. */
function makeObject(call: Call): never {
  try {
    return call.make() as never;
  } catch (error) {
    const { native, device } = call.self.shadow;
    const failure = /feature/i.test(`${error}`) && failureOf(native, error as Error, true);
    if (failure) handOver(device, ...failure);
    throw error;
  }
}

function create(call: Call, keep: Keep = KEEPERS[call.method] ?? ((...made) => new Kept(...made))): object {
  const { shadow } = call.self;
  const handle = makeObject(call);
  call.keep(() => {
    const kept = isObject(handle) && keep(shadow, handle, call.recipe);
    // An encoder's errors come when it is finished.
    if (kept && !(kept instanceof Recorder)) noteInScope(shadow, kept);
  });
  return handle;
}

const createAny = intercept((call) => create(call.copy(0)));

const createCommandEncoder = intercept((call) => {
  const handle = call.copy(0).make();
  new KeptEncoder(call.self.shadow, handle, call.recipe);
  return handle;
});

const createBuffer = intercept((call) => {
  const [descriptor] = call.copy(0).args as [GPUBufferDescriptor];
  if (descriptor?.usage === undefined) return call.make();
  const { shadow } = call.self;
  const { size, mappedAtCreation } = descriptor;
  const usage = descriptor.usage >>> 0;
  descriptor.usage = +descriptor.usage + addedToBuffer(usage);
  call.isChanged = true;
  let handle: GPUBuffer;
  let holder: GPUBuffer | undefined;
  try {
    handle = holder = call.make();
  } catch (error) {
    // A dying device cannot map even a few bytes.
    const isRefusal = mappedAtCreation && !(size % 4) && size <= shadow.handle.limits.maxBufferSize;
    if (!isRefusal || (error as Error).name !== 'RangeError') throw error;
    descriptor.mappedAtCreation = false;
    handle = call.make();
  }
  descriptor.mappedAtCreation = false;
  const buffer = new KeptBuffer(shadow, handle, call.recipe, usage);
  const { native } = shadow;
  if (mappedAtCreation)
    buffer.mapping = { writes: true, from: 0, to: buffer.content.bytes, holder, native, ranges: [] };
  if (mappedAtCreation && !buffer.isMappable) mappingsOf(shadow).bindable++;
  noteInScope(shadow, buffer);
  return handle;
});

const createTexture = intercept((call) => {
  const [descriptor] = call.copy(0).args as [GPUTextureDescriptor];
  const added = isObject(descriptor) ? addedToTexture(descriptor) : 0;
  if (added) descriptor.usage |= added;
  call.isChanged ||= added > 0;
  return create(call, (shadow, handle, recipe) => new KeptTexture(shadow, handle, recipe, added));
});

const keepView: Keep = (shadow, handle, recipe) => new KeptView(shadow, handle, recipe);

/** A view takes its texture's flags, and must not let the page bind what it could not. */
const createView = intercept<KeptTexture>((call) => {
  const { self: texture, method, native, args } = call.copy(0);
  const descriptor: GPUTextureViewDescriptor = args[0] ?? {};
  if ((descriptor.usage ?? 0) & texture.added) {
    const decoy = texture.decoy();
    return create(new Call(keptOf(decoy) as Kept, decoy, method, native, args), keepView);
  }
  if (texture.added & TEXTURE.TEXTURE_BINDING && !descriptor.usage) {
    call.args = [{ ...descriptor, usage: texture.usage }];
    call.isChanged = true;
  }
  return create(call, keepView);
});

const createBindGroup = intercept((call) => {
  const { entries } = call.copy(0).args[0] ?? {};
  if (Array.isArray(entries)) for (const entry of entries) call.forbid(entry, 'resource', 'TEXTURE_BINDING');
  return create(call);
});

/** A dead device gives a pipeline for any descriptor. */
const createPipelineAsync = intercept(async (call) => {
  const { shadow } = call.copy(0).self;
  let epoch = 0;
  const handle = await answerTruly<object>(shadow, () => {
    ({ epoch } = shadow);
    return call.make();
  });
  new Kept(shadow, handle, { ...call.recipe, method: call.method.replace('Async', '') }).epoch = epoch;
  return handle;
});

const destroy = intercept<Stored>((call) => {
  const { self: stored, native } = call;
  if (stored instanceof KeptBuffer) endMapping(call as Call<KeptBuffer>, false);
  stored.content.destroyedAt = Math.min(stored.content.destroyedAt, ++stored.shadow.serial);
  if (stored instanceof KeptBuffer) stored.writableBytes = -1;
  if (stored.madeOn === stored.shadow.native) native.call(stored.backing);
  stored.shadow.device.clock.wake();
});

const usage: Wrap = (native) =>
  function (this: object) {
    return native.call(this) & ~(keptOf<Stored>(this)?.added ?? 0);
  };

const destroyDevice: Wrap = (native) =>
  function (this: GPUDevice) {
    const shadow = isUnseen() ? undefined : keptOf(this)?.shadow;
    native.call(this);
    if (shadow && !shadow.isOver) loseDeliberately(shadow.device, DESTROY_CALLED, () => {});
  };

const lost: Wrap = (native) =>
  function (this: GPUDevice) {
    const shadow = calledOn(this)?.shadow;
    if (!shadow) return native.call(this);
    shadow.isListenedTo = true;
    return shadow.lost.promise;
  };

const requestAdapter: Wrap = (native) =>
  function (this: GPU, ...args: [GPURequestAdapterOptions?]) {
    const requested: Promise<GPUAdapter | null> = native.apply(this, args);
    const options = copyOf(args[0]);
    return requested.then((adapter) => {
      if (adapter) adapterOptions.set(adapter, options);
      return adapter;
    });
  };

export const objectCalls = (): Wrappers => ({
  GPU: { requestAdapter },
  GPUDevice: {
    ...everyMethod('GPUDevice', createAny),
    ...each('createRenderPipelineAsync createComputePipelineAsync', createPipelineAsync),
    createBuffer,
    createCommandEncoder,
    createTexture,
    createBindGroup,
    destroy: destroyDevice,
    'get lost': lost,
  },
  GPUBuffer: { ...MAPPING, destroy, 'get usage': usage },
  GPUTexture: { createView, destroy, 'get usage': usage },
  GPUQuerySet: { destroy },
  GPURenderPipeline: { getBindGroupLayout: createAny },
  GPUComputePipeline: { getBindGroupLayout: createAny },
});
