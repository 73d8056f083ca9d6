import type { Context } from '../context.ts';

// biome-ignore lint/suspicious/noExplicitAny: each handler's own parameters give the types that its signature yields
type Values = any[];

export type Handler = (context: Context, ...values: Values) => unknown;

/** Whether a result is one that a dead GPU process would give too. It gets the call's first two arguments. */
export type Doubt = (context: Context, result: unknown, ...values: Values) => boolean;

/** What the layer does about one WebGL method. Handlers get the arguments as the signature converts them. */
export interface CallSpec {
  /**
   * A letter per argument: `u`nsigned, `i`nteger, `l`ong (64 bits), `f`loat, `b`oolean, `s`tring, `O`bject (becomes
   * its resource), `L`ocation (becomes its slot), `I`mage source or pixels, `.` as it is.
   */
  signature: string;
  /** A command has no result, so it can wait in the journal. Anything else needs an answer now. */
  command?: boolean;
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
  /** It can make the page wait for the GPU. */
  blocking: boolean;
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

const BLOCKING = /^(get(Error|Parameter|BufferSubData)|readPixels|checkFramebufferStatus|finish|clientWaitSync)$/;

/** Gives every call the same shape, which keeps the dispatcher's property reads fast. */
export const named = (name: string, spec: CallSpec): Call => ({
  name,
  blocking: BLOCKING.test(name),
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

export const within = (value: number, lowest: number, highest: number): boolean => value >= lowest && value <= highest;
