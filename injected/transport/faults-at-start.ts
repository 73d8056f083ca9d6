import type { EventOf, Faults } from '../../renderer-core/log/events.ts';
import { timing } from '../../renderer-core/platform/timing.ts';
import { type FullLayer, remotesOf } from '../tools/layer.ts';
import { lendNames, reloadWithMessage, takeFromName } from './frame-names.ts';
import { FAULTS_AT_START as KEY } from './protocol.ts';

const VALID_MS = 30_000;

/** What a frame starts with. */
interface Arming {
  faults: Faults;
  /** The worker scripts and the sites that are known to have the layer. */
  workers?: string[];
  sites?: string[];
}

/** A frame may be denied storage, and one of another origin cannot be read. */
function unlessBarred<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return;
  }
}

const isArmed = (faults: Faults = {}): boolean => Object.keys(faults).length > 0;

const armingOf = ({ faults, workersWithLayer, sitesWithLayer = [] }: FullLayer): Required<Arming> => ({
  faults: faults.armed,
  workers: [...workersWithLayer],
  sites: sitesWithLayer,
});

/** `sessionStorage` is private to a tab, and can be read before the page's first script. */
export function armAfterReload(layer: FullLayer, faults: Faults, sites: string[]): void {
  unlessBarred(() => {
    // Frames of one origin share the entry, and each knows its own workers.
    const workers = new Set([
      ...layer.workersWithLayer,
      ...(JSON.parse(sessionStorage.getItem(KEY) ?? '{}').workers ?? []),
    ]);
    sessionStorage.setItem(
      KEY,
      JSON.stringify({ faults, workers: [...workers], sites, until: timing.date() + VALID_MS }),
    );
  });
}

function fromStorage(): Arming | undefined {
  const saved = sessionStorage.getItem(KEY);
  if (!saved) return;
  // Frames of one origin share the entry, so the outermost removes it once the others have loaded.
  if (!frameElement) addEventListener('load', () => sessionStorage.removeItem(KEY));
  const { until, ...arming } = JSON.parse(saved);
  return timing.date() < until ? arming : undefined;
}

function fromAncestor(frame: Window = window): Arming | undefined {
  const { parent } = frame;
  if (parent === frame) return;
  return unlessBarred(() => armingOf(Reflect.get(parent, Symbol.for('gpu-vitals')))) ?? fromAncestor(parent);
}

/** Chromium runs the script that a reload injects in the top frame only, and Firefox in every frame. */
function fromReload(): Arming | undefined {
  const arming = Reflect.get(globalThis, Symbol.for(KEY));
  Reflect.deleteProperty(globalThis, Symbol.for(KEY));
  return arming;
}

const fromName = (): Arming | undefined => JSON.parse(takeFromName() ?? 'null') ?? undefined;

/** Nothing is patched until faults are first armed. */
function passOnToFrames(layer: FullLayer): void {
  const start = (): void => {
    stopWaiting();
    const sites = [`${location.protocol}//${location.hostname}`, ...(layer.sitesWithLayer ?? [])];
    // The URLs of this frame's workers are not for another origin to read.
    const message = () =>
      isArmed(layer.faults.armed) ? JSON.stringify({ ...armingOf(layer), workers: undefined }) : undefined;
    lendNames(layer.host.patcher, sites, message);
  };
  const stopWaiting = layer.on('faults', ({ armed }: EventOf<'faults'>) => isArmed(armed) && start());
  if (isArmed(layer.faults.armed)) start();
}

let isSettled = false;

/** Before a frame's first script: takes the faults of a frame of its origin above it, or else those left for it. */
export function armAtStart(layer: FullLayer): void {
  // These two leave a trace until they are read.
  const [named, injected] = [unlessBarred(fromName), fromReload()];
  const arming = fromAncestor() ?? unlessBarred(fromStorage) ?? named ?? injected;
  isSettled = !!arming;
  if (arming && isArmed(arming.faults)) {
    for (const worker of arming.workers ?? []) layer.workersWithLayer.add(worker);
    layer.sitesWithLayer = arming.sites;
    layer.setFaults(arming.faults);
  }
  passOnToFrames(layer);
}

/** For a frame that the faults reached too late. */
export const reloadFrame = (faults: Faults, sites: string[]): void =>
  reloadWithMessage(JSON.stringify({ faults, sites }));

export function armIfMissed(layer: FullLayer, faults: Faults): void {
  if (isSettled) return;
  isSettled = true;
  layer.faults.arm(faults, { dueAtLoad: true });
  for (const remote of remotesOf(layer)) remote.setFaults(faults);
}
