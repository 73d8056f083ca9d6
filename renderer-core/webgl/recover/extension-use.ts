import { handOver } from '../../lifecycle/losses.ts';
import * as GL from '../gl/constants.ts';
import { resourcesOf } from '../shadow/resource.ts';
import { canvasSettingsOf, glStateOf } from '../shadow/state.ts';
import type { Call } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { type Extension, type ExtensionWatch, extensionsOf } from '../track/extensions.ts';
import { neededByCall, neededByDraw, neededByResource } from './extension-needs.ts';

// Many pages enable every extension there is. So one that the layer does not model, or that a new GPU lacks, matters
// only once the page uses it.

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

/** Whether it is too large for an index, and is no constant of the context or of an extension that the page has. */
export function isUnknownEnum(context: Context, value: unknown): boolean {
  const { raw } = context;
  if (typeof value !== 'number' || value < SMALLEST_ENUM) return false;
  const extensions = extensionsOf(context);
  extensions.constants ??= new Set(
    [raw, ...[...extensions.enabled.values()].map(({ handle }) => handle)].flatMap(constantsOf),
  );
  return !extensions.constants.has(value);
}

const isWatched = ({ modelled, absent }: Extension): boolean => !modelled || absent;

/** Call when an extension has been enabled or has gone. */
export function updateWatch(context: Context, absent = extensionsOf(context).watch?.absent ?? []): void {
  const extensions = [...extensionsOf(context).enabled.values()];
  extensionsOf(context).conditions.clear();
  extensionsOf(context).constants = null;
  extensionsOf(context).watch = null;
  context.fast.refresh();
  if (!absent.length && !(context.protecting && extensions.some(isWatched))) return;
  const enums = new Map<number, Extension>();
  for (const extension of extensions.filter(isWatched))
    for (const value of constantsOf(extension.handle)) enums.set(value, extension);
  const working = [context.raw, ...extensions.filter((each) => !isWatched(each)).map(({ handle }) => handle)];
  for (const value of working.flatMap(constantsOf)) enums.delete(value);
  // The layer can answer this one itself.
  enums.delete(GL.COMPLETION_STATUS_KHR);
  extensionsOf(context).watch = { enums, absent, draws: absent.some((name) => CHANGES_DRAWS.test(name)) };
  context.fast.refresh();
  context.fast.forgetDraw();
}

/** The page has done something that the shadow cannot follow. If it does so on the stand-in, that would be lost. */
export function useUnmodelled(context: Context, detail: string): void {
  context.stopProtecting('unmodelled', detail);
  if (context.inOutage) handOver(context, 'unmodelled', detail);
}

const useAbsent = (context: Context, name: string): void =>
  handOver(context, 'weakerGpu', `The new GPU lacks ${name}.`);

function use(extension: Extension): void {
  const { context, name, absent, modelled } = extension;
  if (absent) useAbsent(context, name);
  else if (!modelled) useUnmodelled(context, `The layer does not model the extension ${name}.`);
}

/** The page is calling a method of the extension's object. A question leaves nothing behind that needs the extension. */
export function useMethod(extension: Extension, { command, run }: Call): void {
  if (command || run) extension.called = true;
  use(extension);
}

const takesEnumAt = ({ signature, command, numbers }: Call, index: number): boolean =>
  numbers ? numbers === 'enums' : signature[index] === 'u' || (!command && index >= signature.length);

/** The setters of state whose values an extension can add to. */
const TAKES_ONLY_ENUMS = [
  'enable',
  'disable',
  'hint',
  ...['blendEquation', 'blendFunc'].flatMap((name) => [name, `${name}Separate`, `${name}i`, `${name}Separatei`]),
];

/** Runs before a call, and may end protection or hand the context over. */
export function watchCall(context: Context, { enums, absent }: ExtensionWatch, call: Call, args: unknown[]): void {
  for (let index = 0; index < args.length; index++) {
    const extension = enums.get(args[index] as number);
    if (extension && takesEnumAt(call, index)) use(extension);
  }
  const needed = absent.length && neededByCall(context, call, args);
  if (needed) useAbsent(context, needed);
}

/** There is no telling what an unmodelled extension allowed, so while one is absent any error may be for want of it. */
export function watchError(context: Context): void {
  if (!extensionsOf(context).watch?.absent.length) return;
  const unknown = [...extensionsOf(context).enabled.values()].find(({ absent, modelled }) => absent && !modelled);
  if (unknown) use(unknown);
}

/** The absent extensions without which the shadow cannot be rebuilt, or the page's next draw would go wrong. */
export function absentAndUsed(context: Context): string[] {
  const { watch, enabled: extensions } = extensionsOf(context);
  const state = glStateOf(context).slots;
  const canvasSettings = canvasSettingsOf(context);
  if (!watch?.absent.length) return [];
  const byEnum = (value: unknown): string | undefined => {
    const extension = watch.enums.get(value as number);
    return extension?.absent ? extension.name : undefined;
  };
  const stateEnums = [...state.values()].flatMap(({ method, args }) =>
    TAKES_ONLY_ENUMS.includes(method) ? [...args] : [],
  );
  const used = new Set([
    ...[...extensions.values()].filter(({ called }) => called).map(({ name }) => name),
    ...[...stateEnums, canvasSettings.get('drawingBufferStorage')?.[0]].map(byEnum),
    ...resourcesOf(context).flatMap((resource) => neededByResource(resource, byEnum)),
    neededByDraw(context),
  ]);
  return watch.absent.filter((name) => used.has(name));
}
