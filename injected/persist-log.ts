import type { EventType, VitalsEvent } from '../renderer-core/log/events.ts';
import { scrubEvents } from '../renderer-core/log/export.ts';
import type { Layer } from './layer.ts';

const MAX_CHARACTERS = 200_000;
const SAVE_MS = 1000;
/** Saved at once, since the tab may not live another second; and given up last. */
const VITAL: EventType[] = ['realm', 'contextCreated', 'contextLost', 'contextRestored', 'outOfMemory', 'verdict'];

const isVital = ({ type }: VitalsEvent) => VITAL.includes(type);

/** Keeps recent events in `localStorage`, which a killed tab has already written, and puts earlier loads' in exports. */
export function persistLog(layer: Layer): void {
  // The 1 is the log's format. Applications on file:// share one storage.
  const key = `gpu-vitals:log:1${globalThis.location?.host ? '' : globalThis.location?.pathname}`;

  function read(): VitalsEvent[] {
    try {
      return JSON.parse(localStorage[key]).filter((event: VitalsEvent) => event.realm);
    } catch {
      return [];
    }
  }

  const earlier = read();
  let unsaved: VitalsEvent[] = [];

  function save(): void {
    if (!unsaved.length) return;
    // Read again, since other tabs write here too.
    const events = [...read(), ...scrubEvents(unsaved, { shaderSources: false, thumbnails: false })];
    unsaved = [];
    const kept = new Set<VitalsEvent>();
    let room = MAX_CHARACTERS;
    // Newest first. Vital events have the first three quarters to themselves.
    for (const reserve of [MAX_CHARACTERS / 4, 1]) {
      for (const event of [...events].reverse()) {
        const size = JSON.stringify(event).length + 1;
        if (kept.has(event) || (reserve > 1 && !isVital(event)) || room - size < reserve) continue;
        kept.add(event);
        room -= size;
      }
    }
    try {
      localStorage[key] = JSON.stringify(events.filter((event) => kept.has(event)));
    } catch {
      // Full or blocked: the log in memory goes on.
    }
  }

  layer.on('*', (event: VitalsEvent) => {
    if (unsaved.push(event) === 1) setTimeout(save, SAVE_MS);
    if (isVital(event)) queueMicrotask(save);
  });
  globalThis.addEventListener?.('pagehide', save);

  const exportOwn = layer.exportLog.bind(layer);
  layer.exportLog = (options) => {
    const log = exportOwn(options);
    return { ...log, startedAt: earlier[0]?.time ?? log.startedAt, events: [...scrubEvents(earlier), ...log.events] };
  };
}
