import type { Faults } from '../../renderer-core/log/events.ts';
import { timing } from '../../renderer-core/platform/timing.ts';
import type { FullLayer } from '../tools/layer.ts';

/** `sessionStorage` is private to a tab, and can be read before the page's first script. */
const KEY = 'gpu-vitals:faults';
const VALID_MS = 30_000;

interface Arming {
  faults: Faults;
  workers: string[];
}

/** A frame may be denied storage, and one of another origin cannot be read. */
function unlessBarred<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return;
  }
}

const armingOf = ({ workersWithLayer }: FullLayer, faults: Faults): Arming => ({
  faults,
  workers: [...workersWithLayer],
});

export function armAfterReload(layer: FullLayer, faults: Faults): void {
  unlessBarred(() => {
    // Frames of one origin share the entry, and each knows its own workers.
    const { workers } = armingOf(layer, faults);
    workers.push(...(JSON.parse(sessionStorage.getItem(KEY) ?? '{}').workers ?? []));
    sessionStorage.setItem(
      KEY,
      JSON.stringify({ faults, workers: [...new Set(workers)], until: timing.date() + VALID_MS }),
    );
  });
}

function fromStorage(): Arming | undefined {
  const saved = sessionStorage.getItem(KEY);
  if (!saved) return;
  // Frames of one origin share the entry, so the outermost removes it once the others have loaded.
  if (!frameElement) addEventListener('load', () => sessionStorage.removeItem(KEY));
  const { faults, workers = [], until } = JSON.parse(saved);
  return timing.date() < until ? { faults, workers } : undefined;
}

function fromAncestor(frame: Window = window): Arming | undefined {
  const { parent } = frame;
  if (parent === frame) return;
  const inherited = unlessBarred(() => {
    const layer = (parent as unknown as Record<symbol, FullLayer>)[Symbol.for('gpu-vitals')];
    return armingOf(layer, layer.faults.armed);
  });
  return inherited ?? fromAncestor(parent);
}

let isSettled = false;

/** Before a frame's first script: takes the faults of a frame of its origin above it, or else those left for a reload. */
export function armAtStart(layer: FullLayer): void {
  const arming = fromAncestor() ?? unlessBarred(fromStorage);
  if (!arming) return;
  isSettled = true;
  if (Object.keys(arming.faults ?? {}).length === 0) return;
  for (const worker of arming.workers) layer.workersWithLayer.add(worker);
  layer.setFaults(arming.faults);
}

export function armIfMissed(layer: FullLayer, faults: Faults): void {
  if (!isSettled) layer.setFaults(faults);
  isSettled = true;
}
