import type { Feature } from '../../renderer-core/lifecycle/host.ts';
import { layerIn } from '../install.ts';
import type { Watcher } from '../layer.ts';
import type { PageHost } from './page-host.ts';

function framesFrom(frame: Window): Window[] {
  // A page can replace `length`, and a frame of another origin throws for an index that it lacks.
  const children = Object.keys(frame).filter((key) => /^\d+$/.test(key));
  return [frame, ...children.flatMap((index) => framesFrom(frame[Number(index)]))];
}

/** A frame of another origin has no prototype, and throws at most other questions. */
const isSameOrigin = (frame: Window): boolean => !!Object.getPrototypeOf(frame);

function watchersOfOrigin(): Watcher[] {
  try {
    const frames = globalThis.top ? framesFrom(globalThis.top).filter(isSameOrigin) : [];
    return frames.flatMap((frame) => layerIn(frame)?.watchers ?? []);
  } catch {
    // Old browsers refuse even those questions, and this runs inside the page's `getContext`.
    return [];
  }
}

/** Counts the contexts of same-origin frames together, as the browser does. A worker has a limit of its own. */
export const sharedLimit: Feature<PageHost> = (host) => {
  host.sharers = () => [
    ...new Set([host, ...watchersOfOrigin().filter((watcher): watcher is PageHost => 'placesTaken' in watcher)]),
  ];
};
