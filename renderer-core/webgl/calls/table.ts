import { bufferCopyCalls } from '../content/buffer-copies.ts';
import { clearCalls } from '../content/clears.ts';
import { drawCalls } from '../content/draws.ts';
import { readCalls } from '../content/reads.ts';
import { uploadCalls } from '../content/uploads/uploads.ts';
import { extensionCalls } from '../recover/extension-calls.ts';
import { useUnmodelled } from '../recover/extension-use.ts';
import { xrCalls } from '../recover/xr.ts';
import { bufferCalls } from '../shadow/buffers.ts';
import { framebufferCalls } from '../shadow/framebuffers.ts';
import { mipmapCalls } from '../shadow/mipmaps.ts';
import { programCalls } from '../shadow/programs.ts';
import { queryCalls } from '../shadow/queries.ts';
import { renderbufferCalls } from '../shadow/renderbuffers.ts';
import { samplerCalls } from '../shadow/samplers.ts';
import { shaderCalls } from '../shadow/shaders.ts';
import { stateCalls } from '../shadow/state.ts';
import { syncCalls } from '../shadow/syncs.ts';
import { textureCalls } from '../shadow/textures.ts';
import { transformFeedbackCalls } from '../shadow/transform-feedback.ts';
import { uniformCalls } from '../shadow/uniform-calls.ts';
import { vertexArrayCalls } from '../shadow/vertex-arrays.ts';
import { type Call, type CallTable, named, query } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { coreName } from '../track/extensions.ts';
import { contextCalls } from './context-queries.ts';
import { route } from './dispatch.ts';
import { doubtFor } from './doubts.ts';
import { lifetimeCalls } from './lifetime.ts';

/** Every WebGL method that the layer knows. A test holds it against the browser's prototypes. */
export const CALLS: CallTable = {
  ...bufferCalls,
  ...bufferCopyCalls,
  ...clearCalls,
  ...contextCalls,
  ...drawCalls,
  ...extensionCalls,
  ...framebufferCalls,
  ...lifetimeCalls,
  ...mipmapCalls,
  ...programCalls,
  ...queryCalls,
  ...readCalls,
  ...renderbufferCalls,
  ...samplerCalls,
  ...shaderCalls,
  ...stateCalls,
  ...syncCalls,
  ...textureCalls,
  ...transformFeedbackCalls,
  ...uniformCalls,
  ...uploadCalls,
  ...vertexArrayCalls,
  ...xrCalls,
};

/** A method that nobody has classified: it passes through, and the shadow is no longer whole. */
const unknownCall = query('', {
  run(context: Context, call: Call, args: unknown[]): unknown {
    useUnmodelled(context, `The layer does not model ${call.name}.`);
    return route(context, call, args);
  },
});

const calls = new Map<string, Call>();

export function callFor(method: string): Call {
  const name = coreName(method);
  const spec = CALLS[name] ?? unknownCall;
  const call = calls.get(method) ?? named(method, { ...spec, doubtful: doubtFor(name, spec) });
  calls.set(method, call);
  return call;
}
