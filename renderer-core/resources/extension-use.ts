import type { Call } from '../calls/call.ts';
import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import { handOver } from '../recovery/hand-over.ts';
import type { Shadow } from '../shadow.ts';
import { neededByCall, neededByDraw, neededByResource } from './extension-needs.ts';
import type { Extension } from './extensions.ts';

// Many pages enable every extension there is. So one that the layer does not model, or that a new GPU lacks, matters
// only once the page uses it.

/** What to look out for in the page's calls, while it has such extensions. */
export interface ExtensionWatch {
  /** The constants that only these extensions give a meaning to. */
  readonly enums: Map<number, Extension>;
  /** The extensions that the page has, by asking or by implication, and that the present GPU lacks. */
  readonly absent: string[];
  /** Some of those change what a draw does, so no draw may take the fast path. */
  readonly draws: boolean;
}

const CHANGES_DRAWS = /color_buffer|float_|render_s|index_uint/i;
/** Smaller constants, such as 0, are counts and indices as well. */
const SMALLEST_ENUM = 0x100;

function constantsOf(object: object): number[] {
  const constants: number[] = [];
  for (const name in object) {
    const value = /^[A-Z]/.test(name) && Reflect.get(object, name);
    if (typeof value === 'number' && value >= SMALLEST_ENUM) constants.push(value);
  }
  return constants;
}

const knownConstants = new WeakMap<Shadow, Set<number>>();

/** Whether it is too large for an index, and is no constant of the context or of an extension that the page has. */
export function isUnknownEnum({ raw, shadow }: Context, value: unknown): boolean {
  if (typeof value !== 'number' || value < SMALLEST_ENUM) return false;
  const known =
    knownConstants.get(shadow) ??
    new Set([raw, ...[...shadow.extensions.values()].map(({ handle }) => handle)].flatMap(constantsOf));
  knownConstants.set(shadow, known);
  return !known.has(value);
}

const isWatched = ({ modelled, absent }: Extension): boolean => !modelled || absent;

/** Call when an extension has been enabled or has gone. */
export function updateWatch(context: Context, absent = context.shadow.watch?.absent ?? []): void {
  const { shadow } = context;
  const extensions = [...shadow.extensions.values()];
  shadow.conditions.clear();
  knownConstants.delete(shadow);
  shadow.watch = null;
  if (!absent.length && !(context.protecting && extensions.some(isWatched))) return;
  const enums = new Map<number, Extension>();
  for (const extension of extensions.filter(isWatched))
    for (const value of constantsOf(extension.handle)) enums.set(value, extension);
  const working = [context.raw, ...extensions.filter((each) => !isWatched(each)).map(({ handle }) => handle)];
  for (const value of working.flatMap(constantsOf)) enums.delete(value);
  // The layer can answer this one itself.
  enums.delete(GL.COMPLETION_STATUS_KHR);
  shadow.watch = { enums, absent, draws: absent.some((name) => CHANGES_DRAWS.test(name)) };
  context.drawReady = false;
}

/** The page has done something that the shadow cannot follow. If it does so on the stand-in, that would be lost. */
export function useUnmodelled(context: Context, detail: string): void {
  context.stopProtecting('unmodelled', detail);
  if (context.outage) handOver(context, 'unmodelled', detail);
}

const useAbsent = (context: Context, name: string): void =>
  handOver(context, 'weakerGpu', `The new GPU lacks ${name}.`);

function use(extension: Extension): void {
  const { context, name, absent, modelled } = extension;
  if (absent) useAbsent(context, name);
  else if (!modelled) useUnmodelled(context, `The layer does not model the extension ${name}.`);
}

/** The page is calling a method of the extension's object. A question leaves nothing behind that needs the extension. */
export function useMethod(extension: Extension, { name }: Call): void {
  if (!/^(get|is)/.test(name)) extension.called = true;
  use(extension);
}

/** Their unsigned arguments are masks and values, which may equal a constant by chance. */
const TAKES_NO_ENUMS = /^(stencilMask$|uniform|vertexAttribI?\d)/;
/** Their last argument is a signed number or a float, which may be an enum. */
const SETS_PARAMETER = /Parameter[if]$|^pixelStorei/;

function takesEnumAt({ name, signature, command }: Call, index: number): boolean {
  if (TAKES_NO_ENUMS.test(name)) return false;
  return signature[index] === 'u' || SETS_PARAMETER.test(name) || (!command && index >= signature.length);
}

/** Runs before a call, and may end protection or hand the context over. */
export function watchCall(context: Context, { enums, absent }: ExtensionWatch, call: Call, args: unknown[]): void {
  for (let index = 0; index < args.length; index++) {
    const extension = enums.get(args[index] as number);
    if (extension && takesEnumAt(call, index)) use(extension);
  }
  const needed = absent.length && neededByCall(context, call.name, args);
  if (needed) useAbsent(context, needed);
}

/** There is no telling what an unmodelled extension allowed, so while one is absent any error may be for want of it. */
export function watchError(context: Context): void {
  if (!context.shadow.watch?.absent.length) return;
  const unknown = [...context.shadow.extensions.values()].find(({ absent, modelled }) => absent && !modelled);
  if (unknown) use(unknown);
}

/** The absent extensions without which the shadow cannot be rebuilt, or the page's next draw would go wrong. */
export function absentAndUsed(context: Context): string[] {
  const { watch, extensions, state, canvasSettings } = context.shadow;
  if (!watch?.absent.length) return [];
  const byEnum = (value: unknown): string | undefined => {
    const extension = watch.enums.get(value as number);
    return extension?.absent ? extension.name : undefined;
  };
  const stateEnums = [...state.values()].flatMap(({ method, args }) =>
    /^(en|dis)able|^blend(Eq|Func)|^hint/.test(method) ? [...args] : [],
  );
  const used = new Set([
    ...[...extensions.values()].filter(({ called }) => called).map(({ name }) => name),
    ...[...stateEnums, canvasSettings.get('drawingBufferStorage')?.[0]].map(byEnum),
    ...context.resources().flatMap((resource) => neededByResource(resource, byEnum)),
    neededByDraw(context),
  ]);
  return watch.absent.filter((name) => used.has(name));
}
