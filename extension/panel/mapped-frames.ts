/** Source maps for the live session. A stored or imported one may be of another build than the page now has. */
import { type Signal, signal } from '@preact/signals';
import { useLayoutEffect } from 'preact/hooks';
import type { Frame } from '../../renderer-core/log/own-frame.ts';
import { SourceMaps } from '../../renderer-core/log/source-maps.ts';
import { formatFrame } from '../../renderer-core/log/wording/format.ts';
import { inspectedFiles } from './inspected-files.ts';
import { useStore } from './store.ts';

interface Mapping {
  maps: SourceMaps;
  frames: Map<string, Signal<Frame>>;
}

const byRun = new WeakMap<object, Mapping>();
const onShow = signal<Mapping | undefined>(undefined);

/** Makes `mapped` follow the session on show. */
export function useSourceMaps(): void {
  const { live, opened } = useStore();
  const run = opened.value ? null : live.value;
  useLayoutEffect(() => {
    if (run && !byRun.has(run)) byRun.set(run, { maps: new SourceMaps(inspectedFiles()), frames: new Map() });
    onShow.value = run ? byRun.get(run) : undefined;
  }, [run]);
}

/** The frame as it is until its map has been read. A component that calls this then renders again. */
export function mapped(frame: Frame): Frame {
  if (!onShow.value) return frame;
  const { maps, frames } = onShow.value;
  const key = formatFrame(frame);
  const known = frames.get(key);
  if (known) return known.value;
  const result = signal(frame);
  frames.set(key, result);
  void maps.resolve([frame]).then(([original]) => {
    result.value = original;
  });
  return result.value;
}
