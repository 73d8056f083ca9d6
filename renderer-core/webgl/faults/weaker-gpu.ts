import type { Faults } from '../../log/events.ts';
import type { Native } from '../../platform/values.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { enumOf } from '../gl/gpu-info.ts';
import { deleteQuietly } from '../gl/link.ts';
import { Uniform } from '../gl/uniforms.ts';
import { isLayered } from '../shadow/texture-levels.ts';
import { bindingTargetOf, largestSide } from '../shadow/textures.ts';
import { type Call, isOneOf } from '../track/call.ts';
import type { Context } from '../track/context.ts';

type Limits = Record<string, number>;
/** Changes the arguments of a call that is past a limit into ones that GL refuses with the same error. */
type Spoiler = (args: number[], limits: Limits, method: string) => void;

function spoilTexture(args: number[], limits: Limits, method: string): void {
  const [target, level] = args;
  const at = method === 'copyTexImage2D' ? 5 : 3;
  const source = args.length === 6 && method === 'texImage2D' && (args[5] as unknown as Limits);
  const storage = method === 'texStorage2D' || method === 'texStorage3D';
  const width = source ? (source.naturalWidth ?? source.videoWidth ?? source.displayWidth ?? source.width) : args[at];
  const height = source
    ? (source.naturalHeight ?? source.videoHeight ?? source.displayHeight ?? source.height)
    : args[at + 1];
  const largest = largestSide({ limits }, bindingTargetOf(target) || target) / 2 ** (storage ? 0 : level);
  const deepest = target === GL.TEXTURE_2D_ARRAY ? limits.MAX_ARRAY_TEXTURE_LAYERS : largest;
  if (Math.max(width, height) > largest || (isLayered(target) && args[5] > deepest)) args[storage ? 3 : 1] = -1;
}

/** No GPU has this many of anything. */
const TOO_MANY = 4096;

const SPOILERS: [calls: string[], Spoiler][] = [
  [
    [
      'texImage2D',
      'texImage3D',
      'compressedTexImage2D',
      'compressedTexImage3D',
      'copyTexImage2D',
      'texStorage2D',
      'texStorage3D',
    ],
    spoilTexture,
  ],
  [
    ['renderbufferStorage', 'renderbufferStorageMultisample'],
    (args, limits) => {
      if (Math.max(...args.slice(-2)) > limits.MAX_RENDERBUFFER_SIZE) args[args.length - 1] = -1;
      if (args.length > 4 && args[1] > limits.MAX_SAMPLES) args[1] = TOO_MANY;
    },
  ],
  [
    ['activeTexture'],
    (args, limits) => {
      if (args[0] - GL.TEXTURE0 >= limits.MAX_COMBINED_TEXTURE_IMAGE_UNITS) args[0] = 0;
    },
  ],
  [
    ['attribute', 'bindAttribLocation'],
    (args, limits, method) => {
      const at = method === 'bindAttribLocation' ? 1 : 0;
      if (args[at] >= limits.MAX_VERTEX_ATTRIBS) args[at] = TOO_MANY;
    },
  ],
  [
    ['bindBufferBase', 'bindBufferRange'],
    (args, limits) => {
      const limit =
        args[0] === GL.UNIFORM_BUFFER
          ? limits.MAX_UNIFORM_BUFFER_BINDINGS
          : limits.MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS;
      if (args[1] >= limit) args[1] = TOO_MANY;
    },
  ],
  [
    ['framebufferRenderbuffer', 'framebufferTexture2D', 'framebufferTextureLayer', 'framebufferTextureMultiview'],
    (args, limits) => {
      const index = args[1] - GL.COLOR_ATTACHMENT0;
      if (index >= limits.MAX_COLOR_ATTACHMENTS && index < 16) args[1] = 0;
    },
  ],
  [
    ['drawBuffers'],
    (args, limits) => {
      if ((args[0] as unknown as number[])?.length > limits.MAX_DRAW_BUFFERS)
        args[0] = Array(TOO_MANY).fill(0) as never;
    },
  ],
];

/** The first limit that a linked program is past. Components are packed tightly, so it never refuses too much. */
function exceededLimit(gl: Driver, program: WebGLProgram, limits: Limits): string | undefined {
  const needs: Limits = { MAX_VERTEX_ATTRIBS: gl.getProgramParameter(program, GL.ACTIVE_ATTRIBUTES) };
  const need = (name: string, amount: number): void => {
    needs[name] = (needs[name] ?? 0) + amount;
  };
  const stages = (gl.getAttachedShaders(program) ?? []).map((shader) => ({
    vertex: gl.getShaderParameter(shader, GL.SHADER_TYPE) === GL.VERTEX_SHADER,
    words: new Set(gl.getShaderSource(shader)?.split(/\W+/)),
  }));
  for (let index = gl.getProgramParameter(program, GL.ACTIVE_UNIFORMS); index-- > 0; ) {
    const info = gl.getActiveUniform(program, index);
    if (!info || !gl.getUniformLocation(program, info.name)) continue;
    const { name, type, values } = new Uniform(info);
    const users = stages.filter(({ words }) => words.has(name.split(/\W/)[0]));
    // Declared in both stages, it may be used by either, and is counted where there is usually more room.
    const vertex = type.target ? users.every((stage) => stage.vertex) : users.some((stage) => stage.vertex);
    if (type.target) need('MAX_COMBINED_TEXTURE_IMAGE_UNITS', values.length);
    if (type.target) need(`MAX_${vertex ? 'VERTEX_' : ''}TEXTURE_IMAGE_UNITS`, values.length);
    else need(`MAX_${vertex ? 'VERTEX' : 'FRAGMENT'}_UNIFORM_VECTORS`, values.length / 4);
  }
  return Object.keys(needs).find((name) => needs[name] > limits[name]);
}

/** Why a link was made to fail. */
const refusals = new WeakMap<WebGLProgram, string>();

function linkWithin(gl: Driver, limits: Limits, link: Native, program: WebGLProgram): void {
  link(program);
  refusals.delete(program);
  const exceeded = gl.getProgramParameter(program, GL.LINK_STATUS) && exceededLimit(gl, program, limits);
  if (!exceeded) return;
  refusals.set(program, `The program exceeds ${exceeded} (${limits[exceeded]}).`);
  // Linking without a shader fails for real. A spare program holds it meanwhile, in case it has been deleted.
  const [shader] = gl.getAttachedShaders(program) ?? [];
  const spare = gl.createProgram();
  gl.attachShader(spare, shader);
  gl.detachShader(program, shader);
  link(program);
  gl.attachShader(program, shader);
  deleteQuietly(gl, 'deleteProgram', spare);
}

/** A driver keeps the GPU that it began on, whatever is armed later. */
const gpus = new WeakMap<Driver, Faults['weakerGpu']>();

/** Lower limits and fewer extensions for every driver that follows a loss, in its answers and in what it accepts. */
export function weakerGpu(armed: Faults, context: Context, call: Call, native: Native, gl: Driver): Native | undefined {
  if (!gpus.has(gl)) {
    gpus.set(gl, context.cycle ? armed.weakerGpu : undefined);
    // The fast paths go round the driver, and so round its limits.
    context.fast.hold('weakerGpu', !!gpus.get(gl)?.limits);
  }
  const gpu = gpus.get(gl);
  if (!gpu) return;
  const { limits = {}, withoutExtensions = [] } = gpu;
  const isKept = (name: string): boolean =>
    !withoutExtensions.some((gone) => gone.toLowerCase() === `${name}`.toLowerCase());
  switch (call.name) {
    case 'getExtension':
      return (...args) => (isKept(args[0]) ? native(...args) : null);
    case 'getSupportedExtensions':
      return () => native()?.filter(isKept) ?? null;
    case 'getParameter':
      return (...args) => {
        const value = native(...args);
        const name = Object.keys(limits).find((name) => enumOf(context.raw, name) === args[0]);
        return name && value ? Math.min(value, limits[name]) : value;
      };
    case 'getInternalformatParameter':
      return (...args) => native(...args)?.filter((samples: number) => !(samples > limits.MAX_SAMPLES)) ?? null;
    case 'getProgramInfoLog':
      return (...args) => refusals.get(args[0]) ?? native(...args);
    case 'linkProgram':
      return (program) => linkWithin(gl, limits, native, program);
  }
  const spoil = SPOILERS.find(([calls]) => isOneOf(call, calls))?.[1];
  return (
    spoil &&
    ((...args) => {
      spoil(args, limits, call.core);
      return native(...args);
    })
  );
}
