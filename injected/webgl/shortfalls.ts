import { created, type Gpu } from '../../renderer-core/lifecycle/gpu.ts';
import type { Host } from '../../renderer-core/lifecycle/host.ts';
import { tagOf } from '../../renderer-core/platform/values.ts';
import { locked, lockListeners } from '../patcher.ts';

// What the layer cannot do in an old browser or a hardened page, and how it says so.

/** What is given up when the prototype of this name is frozen. Any other makes recovery unsafe altogether. */
const LESSER_LOSSES: [name: RegExp, loss: string][] = [
  [/^GPU/, 'devices are not fully watched'],
  [/^WebGL2?RenderingContext/, 'its contexts are not watched'],
  [/RenderingContext/, 'its canvases are not brought back'],
  [/Canvas/, 'its contexts are only observed'],
  [/Window|GlobalScope/, 'frames are not held during a loss, and workers are not watched'],
  [/^Worker/, 'workers are not fully watched'],
];

const nameOf = (holder: object): string => tagOf(holder) ?? 'An object';
const lesserLossOf = (holder: object): string | undefined =>
  LESSER_LOSSES.find(([name]) => name.test(nameOf(holder)))?.[1];
const describe = (holder: object): string =>
  `${nameOf(holder)} is frozen, so ${lesserLossOf(holder) ?? 'contexts are only observed'}.`;

function stopIfUnsafe(context: Gpu): void {
  const holder = [...locked].find((each) => !lesserLossOf(each));
  if (holder) context.stopProtecting('unmodelled', describe(holder));
}

/** Warns once of what the layer cannot do here, and ends protection where it would not be safe. */
export function shortfalls(host: Host): void {
  let warned = false;
  const review = (): void => {
    host.contexts().forEach(stopIfUnsafe);
    const found = [...locked].map(describe);
    if (typeof WeakRef !== 'function')
      found.push('This browser has no WeakRef, so what the page drops without deleting it is not collected.');
    if (warned || !found.length) return;
    warned = true;
    console.warn(`GPU Vitals is limited here. ${found.join(' ')}`);
  };
  created.on(host, stopIfUnsafe);
  lockListeners.add(review);

  host.cleanups.push(() => lockListeners.delete(review));
  review();
}
