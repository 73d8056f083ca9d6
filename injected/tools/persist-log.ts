import type { Stack, VitalsEvent } from '../../renderer-core/log/events.ts';
import { scrubEvents } from '../../renderer-core/log/export.ts';
import { isOwn } from '../../renderer-core/log/own-frame.ts';
import { isVital } from '../../renderer-core/log/vital.ts';
import { type Timer, timing } from '../../renderer-core/platform/timing.ts';
import type { FullLayer } from './layer.ts';

const MAX_CHARACTERS = 200_000;
const MAX_RESOURCES = 10;
const MAX_FRAMES = 10;
const SAVE_MS = 2000;

/** Keeps the innermost call, and then the page's own before a library's. */
function shortenStacks(key: string, value: unknown): unknown {
  if (key !== 'stack' && key !== 'createdAt') return value;
  const stack = value as Stack | undefined;
  let surplus = (stack?.length ?? 0) - MAX_FRAMES;
  return stack?.filter((frame, index) => !index || isOwn(frame) || surplus-- <= 0).slice(0, MAX_FRAMES);
}

/** The newest that fit. Vital events have the first three quarters of the room to themselves. */
function newest(lines: string[]): string[] {
  const kept: string[] = [];
  let room = MAX_CHARACTERS;
  for (const reserve of [MAX_CHARACTERS / 4, 0]) {
    for (let index = lines.length; index--; ) {
      const line = lines[index];
      if (kept[index] || (reserve && !isVital(line)) || room - line.length <= reserve) continue;
      kept[index] = line;
      room -= line.length + 1;
    }
  }
  return kept.filter(Boolean);
}

function parse(line: string): VitalsEvent[] {
  try {
    const event = JSON.parse(line);
    return event.realm ? [event] : [];
  } catch {
    return [];
  }
}

/**
 * Keeps recent events in `localStorage`, where a write outlives a killed tab, and adds earlier loads' to each export.
 * One event a line, so that saving parses nothing.
 */
export function persistLog(layer: FullLayer): void {
  if (layer.persists) return;
  layer.persists = true;
  // The 1 is the oldest format whose events are still valid. Applications on file:// share one storage.
  const key = `gpu-vitals:log:1${globalThis.location?.host ? '' : globalThis.location?.pathname}`;
  const stored = (): string[] => localStorage[key]?.split('\n') ?? [];
  const unsaved: string[] = [];
  let timer: Timer | undefined;
  let earlier: VitalsEvent[];
  try {
    earlier = stored().flatMap(parse);
  } catch {
    return;
  }

  function save(): void {
    timing.clearTimeout(timer);
    try {
      // Read again, since other tabs write here too.
      if (unsaved.length) localStorage[key] = newest([...stored(), ...unsaved.splice(0)]).join('\n');
    } catch {
      // Full: the log in memory goes on.
    }
  }

  layer.on('*', (full: VitalsEvent) => {
    const [event] = scrubEvents([full], { shaderSources: false, thumbnails: false });
    if ('resources' in event) event.resources.splice(MAX_RESOURCES);
    if (event.type === 'memory') for (const list of [event.largest, event.sites]) list?.splice(MAX_RESOURCES);
    const line = JSON.stringify(event, shortenStacks);
    if (unsaved.push(line) === 1) timer = timing.setTimeout(save, SAVE_MS);
    // The tab may not live another second.
    if (isVital(line)) timing.queueMicrotask(save);
  });
  globalThis.addEventListener?.('pagehide', save);
  layer.cleanups.push(() => globalThis.removeEventListener?.('pagehide', save));

  const exportOwn = layer.exportLog.bind(layer);
  layer.exportLog = (options) => {
    const log = exportOwn(options);
    return { ...log, startedAt: earlier[0]?.time ?? log.startedAt, events: [...scrubEvents(earlier), ...log.events] };
  };
}
