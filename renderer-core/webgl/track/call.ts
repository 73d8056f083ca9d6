import type { UniformType } from '../gl/uniforms.ts';
import type { Context } from './context.ts';
import { coreName } from './extensions.ts';

// biome-ignore lint/suspicious/noExplicitAny: each handler's own parameters give the types that its signature yields
type Values = any[];

export type Handler = (context: Context, ...values: Values) => unknown;

/** Whether a result is one that a dead GPU process would give too. It gets the call's first two arguments. */
export type Doubt = (context: Context, result: unknown, ...values: Values) => boolean;

/** A wrapper that takes only the plainly valid case of a call. They are in calls/tiers.ts. */
export type Tier =
  | 'numbers'
  | 'binding'
  | 'texture'
  | 'vertexArray'
  | 'program'
  | 'bufferUpload'
  | 'draw'
  | 'uniformScalar'
  | 'uniformScalars'
  | 'uniformVector'
  | 'uniformMatrix';

/** What a call is for, where a feature treats all such calls alike. */
export type Role = 'create' | 'delete' | 'exists' | 'draw' | 'clear' | 'uniform' | 'attribute' | 'accessor';

/** What the layer does about one WebGL method. Handlers get the arguments as the signature converts them. */
export interface CallSpec {
  /**
   * A letter per argument: `u`nsigned, `i`nteger, `l`ong (64 bits), `f`loat, `b`oolean, `s`tring, `O`bject (becomes
   * its resource), `L`ocation (becomes its slot), `I`mage source or pixels, `.` as it is.
   */
  signature: string;
  /** A command has no result, so it can wait in the journal. Anything else needs an answer now. */
  command?: boolean;
  /** Without one, every call takes the general way. */
  tier?: Tier;
  role?: Role;
  /** Only a rebuild needs it recorded. See `Context.asksBindings`. */
  unobserved?: boolean;
  /** What the wrappers must forget after it. */
  invalidates?: 'draw';
  /** Whether this call can make the page wait for the GPU. */
  waits?: (context: Context, args: unknown[]) => boolean;
  /** Whether its numbers are all enums or small indices, or all plain values. Otherwise only the `u` ones are enums. */
  numbers?: 'enums' | 'values';
  /** For a uniform's setter. */
  setter?: UniformType;
  /** Runs before the native call. */
  prepare?: Handler;
  /** Runs after the native call, unless GL must have rejected one of its objects. */
  record?: Handler;
  /** It specifies storage: `record` runs first, and makes the native call through `allocate`. */
  allocates?: boolean;
  /** Sees the native result, and returns what the page gets. */
  result?: (context: Context, result: never, ...values: Values) => unknown;
  /** An answer that replaces the native call; undefined lets the call through. */
  answer?: Handler;
  /** An answer during a hidden outage that needs no stand-in; undefined asks for one. */
  whileWaiting?: Handler;
  /** Takes the place of the usual doubt, which is of any blank result. See `doubts.ts`. */
  doubtful?: Doubt;
  /** Takes over the whole call, in every phase. */
  run?: (context: Context, call: Call, args: unknown[]) => unknown;
  /** The overload for when there are no more arguments than its signature has. */
  shorter?: CallSpec;
}

export interface Call extends CallSpec {
  name: string;
  /** The name without an extension's suffix. */
  core: string;
  shorter?: Call;
}

export type CallTable = Record<string, CallSpec>;

export const command = (signature: string, record?: Handler, more?: Partial<CallSpec>): CallSpec => ({
  signature,
  command: true,
  record,
  ...more,
});

export const allocating = (signature: string, record: Handler, more?: Partial<CallSpec>): CallSpec =>
  command(signature, record, { allocates: true, ...more });

export const query = (signature: string, more?: Partial<CallSpec>): CallSpec => ({ signature, ...more });

/** It only changes the shadow, and takes up to six numbers, or an object after up to two and before none or two. */
export const plain = (signature: string, record: Handler, more?: Partial<CallSpec>): CallSpec =>
  command(signature, record, { tier: signature.includes('O') ? 'binding' : 'numbers', ...more });

/** A command after which the next draw may write something else. */
export const retargeting = (signature: string, record?: Handler, more?: Partial<CallSpec>): CallSpec =>
  command(signature, record, { invalidates: 'draw', ...more });

export const UNOBSERVED: Partial<CallSpec> = { unobserved: true };

export const always = (): boolean => true;

export const enumQuery = (signature: string, more?: Partial<CallSpec>): CallSpec =>
  query(signature, { numbers: 'enums', ...more });

/** For a feature's own tables. A key is a method's name without suffix, a role or a tier. */
export const isOneOf = ({ core, role, tier }: Call, keys: string[]): boolean =>
  keys.some((key) => key === core || key === role || key === tier);

/** Gives every call the same shape, which keeps the dispatcher's property reads fast. */
export const named = (name: string, spec: CallSpec): Call => ({
  name,
  core: coreName(name),
  tier: spec.tier,
  role: spec.role,
  unobserved: spec.unobserved,
  invalidates: spec.invalidates,
  waits: spec.waits,
  numbers: spec.numbers,
  setter: spec.setter,
  signature: spec.signature,
  command: spec.command,
  prepare: spec.prepare,
  record: spec.record,
  allocates: spec.allocates,
  result: spec.result,
  answer: spec.answer,
  whileWaiting: spec.whileWaiting,
  doubtful: spec.doubtful,
  run: spec.run,
  shorter: spec.shorter && named(name, spec.shorter),
});

/** The call that is running, for the few handlers that need more than its converted values. */
export const running: { call: Call | null; args: unknown[] } = { call: null, args: [] };
