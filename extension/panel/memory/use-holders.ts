import { computed } from '@preact/signals';
import { useMemo } from 'preact/hooks';
import type { EventOf } from '../../../renderer-core/log/events.ts';
import { type Holder, holdersOf } from '../../../renderer-core/log/holders.ts';
import type { Frame } from '../../../renderer-core/log/own-frame.ts';
import { mapped, useSourceMaps } from '../mapped-frames.ts';
import { usePreference } from '../ui/place.ts';

/** The files that are folded besides known libraries. Null if nothing is folded at all. */
export const useFolding = () => usePreference<string[] | null>('folded files', []);

type Samples = EventOf<'memory'>[];

const keyOf = (samples?: Samples) => samples?.map(({ realm, seq }) => `${realm} ${seq}`).join();

/** The tree is made again only when its samples change, or a source map has been read. */
export function useHolders(samples: Samples, since?: Samples, objectsFirst = false): Holder[] {
  const [folded] = useFolding();
  useSourceMaps();
  function resolve(frame: Frame): Frame {
    const original = mapped(frame);
    return folded?.includes(original.url) ? { ...original, library: true } : original;
  }
  return useMemo(
    () => computed(() => holdersOf(samples, { since, objectsFirst, foldLibraries: !!folded, resolve })),
    [keyOf(samples), keyOf(since), objectsFirst, folded],
  ).value;
}
