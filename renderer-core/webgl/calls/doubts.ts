import * as GL from '../gl/constants.ts';
import { isUnknownEnum } from '../recover/extension-use.ts';
import { buffersOf } from '../shadow/buffers.ts';
import type { Program } from '../shadow/programs.ts';
import { type Query, queriesOf } from '../shadow/queries.ts';
import type { Resource } from '../shadow/resource.ts';
import { isOn } from '../shadow/state.ts';
import type { Call, CallSpec, Doubt } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { fixedParameter } from './context-queries.ts';
import { attributeIsZero, parameterIsZero } from './known-zeros.ts';

// A dead GPU process goes on answering until the browser reports the loss. An answer that it could have given costs
// one more round trip, to see whether it is alive. Answers that a healthy frame asks for are held against the shadow.

function every(result: unknown, test: (value: unknown) => boolean): boolean {
  const isList = Array.isArray(result) || ArrayBuffer.isView(result);
  return isList ? (result as unknown[]).every(test) : test(result);
}

const isZero = (value: unknown): boolean => !value;
const isNothing = (value: unknown): boolean => !value || value === -1 || value === GL.INVALID_INDEX;

/** The doubt of every query that has none of its own. */
const isBlank: Doubt = (_, result) => every(result, isNothing);

function doubtParameter(context: Context, result: unknown, pname: number): boolean {
  // Text from the GPU process comes wrapped in the browser's own: "WebGL 2.0 ()".
  if (typeof result === 'string') return result !== fixedParameter(context, pname);
  if (every(result, isZero)) return !parameterIsZero(context, pname, result === false);
  return result === -1;
}

function doubtProgramParameter(context: Context, result: unknown, program: Program, pname: number): boolean {
  if (pname === GL.LINK_STATUS) return result !== !!program.link?.linked;
  // Whichever the page hears of completion, it goes on to ask for the status.
  if (pname === GL.COMPLETION_STATUS_KHR || pname === GL.DELETE_STATUS) return result === null;
  return isBlank(context, result);
}

function hasUniform({ link }: Program, name: string): boolean {
  return !!link?.uniforms.has(name.replace(/\[\d+\]$/, ''));
}

const UNIFORM_RANGE = [GL.UNIFORM_BUFFER_BINDING, GL.UNIFORM_BUFFER_START, GL.UNIFORM_BUFFER_SIZE];

/** By the method's name. These take the place of what a call's own specification says. */
const DOUBTS: Record<string, Doubt | undefined> = {
  checkFramebufferStatus: (_, result) => result !== GL.FRAMEBUFFER_COMPLETE,
  // A fence that passes too early does no harm, since whatever the page then reads is checked.
  clientWaitSync: (_, result) => !result || result === GL.WAIT_FAILED,
  getActiveAttrib: (_, info) => !(info as WebGLActiveInfo | null)?.size,
  getActiveUniform: (_, info) => !(info as WebGLActiveInfo | null)?.size,
  getAttachedShaders: (_, result, { shaders }: Program) => (result as unknown[] | null)?.length !== shaders.length,
  getAttribLocation: (_, result, { link }: Program, name) => result !== (link?.attributes.get(name) ?? -1),
  getExtension: ({ hardware }, result, name: string) =>
    !result && hardware.extensions.some((supported) => supported.toLowerCase() === name.toLowerCase()),
  getIndexedParameter: (context, result, pname, index) =>
    isBlank(context, result) &&
    (!!result || !UNIFORM_RANGE.includes(pname) || !!buffersOf(context).uniformRanges[index]?.buffer),
  getParameter: doubtParameter,
  getProgramParameter: doubtProgramParameter,
  getQuery: (context, result, target, pname) =>
    !result &&
    (pname !== GL.CURRENT_QUERY || [...queriesOf(context).active.values()].some((query) => query?.target === target)),
  // A result that has just become available is checked as it is collected.
  getQueryParameter: (_, result, counter: Query, pname) =>
    result === null || (pname === GL.QUERY_RESULT && !result && counter.result === undefined),
  getShaderParameter: (_, result, _shader, pname) =>
    pname === GL.COMPLETION_STATUS_KHR || pname === GL.DELETE_STATUS ? result === null : !result,
  getShaderPrecisionFormat: (_, format) => !(format as WebGLShaderPrecisionFormat | null)?.rangeMax,
  getSupportedExtensions: ({ hardware }, result) => (result as string[] | null)?.length !== hardware.extensions.length,
  getTransformFeedbackVarying: (_, info) => !(info as WebGLActiveInfo | null)?.size,
  getUniformBlockIndex: (_, result, { link }: Program, name) =>
    result !== (link?.blocks.find((block) => block.name === name)?.index ?? GL.INVALID_INDEX),
  getUniformLocation: (_, result, program: Program, name) => !result && hasUniform(program, name),
  getVertexAttrib: (context, result, index, pname) => every(result, isZero) && !attributeIsZero(context, index, pname),
  getVertexAttribOffset: (context, result, index, pname) => !result && !attributeIsZero(context, index, pname),
  isEnabled: (context, result, cap) => result !== isOn(context, cap),
  // It has no result, but the shadow goes by the size that it leaves.
  drawingBufferStorage: () => true,
};

const doubtExistence: Doubt = (_, result, resource: Resource | null) => !result && !!resource;

export const doubtFor = (method: string, { role, doubtful = isBlank }: CallSpec): Doubt =>
  DOUBTS[method] ?? (role === 'exists' ? doubtExistence : doubtful);

/** The browser refuses an enum that it does not know without asking the GPU process. */
export const isPlainRefusal = (context: Context, { numbers }: Call, result: unknown, args: unknown[]): boolean =>
  result === null && numbers === 'enums' && args.some((value) => isUnknownEnum(context, value));
