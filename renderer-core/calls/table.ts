import { clearCalls } from '../content/clears.ts';
import { drawCalls } from '../content/draws.ts';
import { readCalls } from '../content/reads.ts';
import { bufferCalls } from '../resources/buffers.ts';
import { contextCalls } from '../resources/context-queries.ts';
import { coreName, extensionCalls, unknownCall } from '../resources/extensions.ts';
import { framebufferCalls } from '../resources/framebuffers.ts';
import { mipmapCalls } from '../resources/mipmaps.ts';
import { programCalls } from '../resources/programs.ts';
import { queryCalls } from '../resources/queries.ts';
import { renderbufferCalls } from '../resources/renderbuffers.ts';
import { samplerCalls } from '../resources/samplers.ts';
import { shaderCalls } from '../resources/shaders.ts';
import { stateCalls } from '../resources/state.ts';
import { syncCalls } from '../resources/syncs.ts';
import { uploadCalls } from '../resources/texture-uploads.ts';
import { textureCalls } from '../resources/textures.ts';
import { transformFeedbackCalls } from '../resources/transform-feedback.ts';
import { uniformCalls } from '../resources/uniform-calls.ts';
import { vertexArrayCalls } from '../resources/vertex-arrays.ts';
import { xrCalls } from '../resources/xr.ts';
import { type Call, type CallTable, named } from './call.ts';
import { doubtFor, isBlank } from './doubts.ts';

/** Every WebGL method that the layer knows. A test holds it against the browser's prototypes. */
export const CALLS: CallTable = {
  ...bufferCalls,
  ...clearCalls,
  ...contextCalls,
  ...drawCalls,
  ...extensionCalls,
  ...framebufferCalls,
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

export function callFor(method: string): Call {
  const name = coreName(method);
  const spec = CALLS[name] ?? unknownCall;
  return named(method, { ...spec, doubtful: doubtFor(name) ?? spec.doubtful ?? isBlank });
}
