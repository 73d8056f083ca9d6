import { reportFinding } from '../diagnosis/findings.ts';
import { frameEnded } from '../lifecycle/clock.ts';
import { created, type Gpu } from '../lifecycle/gpu.ts';
import type { Feature, Host } from '../lifecycle/host.ts';
import { restored } from '../lifecycle/losses.ts';
import type { Stack } from '../log/events.ts';
import { isInDocument } from '../platform/canvas.ts';
import { callerStack, placeOf } from '../platform/stack.ts';
import { timing } from '../platform/timing.ts';
import { figuresOf } from './figures.ts';
import { collected, type LedgerEntry } from './ledger.ts';
import { megabytes } from './state.ts';

const POLL_MS = 1000;
/** Frameworks move canvases about, so one counts as detached only after this many polls without a frame. */
const DETACHED_POLLS = 2;

function reportCollected(gpu: Gpu, { kind, bytes, stack }: LedgerEntry): void {
  // These hold next to nothing, and leaving them to the collector is common practice.
  if (kind === 'shader' || kind === 'sync' || kind === 'query') return;
  reportFinding(gpu, 'collectedWithoutDelete', kind + placeOf(stack), () => ({
    detail: `A ${kind}${bytes ? ` of ${bytes < 2 ** 17 ? `${bytes} bytes` : megabytes(bytes)}` : ''} was collected without having been deleted.`,
    createdAt: stack,
  }));
}

interface Presence {
  creator?: Stack;
  wasAttached: boolean;
  frame: number;
  polls: number;
}

const presences = new WeakMap<Gpu, Presence>();
const polling = new WeakSet<Host>();

const isAttached = ({ canvas }: Gpu): boolean => !!canvas && isInDocument(canvas);

function notePresence(gpu: Gpu): void {
  const presence = presences.get(gpu);
  if (presence) presence.wasAttached ||= isAttached(gpu);
}

/** Removing a canvas makes no call that we see. The timer holds no context, and stops with the last or at `uninstall`. */
function poll(host: Host): void {
  const live = host.contexts().filter((gpu) => gpu.phase !== 'lost' && presences.has(gpu));
  const rows = new Map<string, { count: number; bytes: number; createdAt?: Stack; news: boolean }>();
  for (const gpu of live) {
    const presence = presences.get(gpu) as Presence;
    const { frame } = gpu.clock;
    notePresence(gpu);
    // A few canvases that were never shown are helpers, kept on purpose.
    const suspect = presence.wasAttached || live.length >= host.contextLimit / 2;
    const forsaken = suspect && !isAttached(gpu) && presence.frame === frame;
    presence.polls = forsaken ? presence.polls + 1 : 0;
    presence.frame = frame;
    if (presence.polls < DETACHED_POLLS) continue;
    const place = placeOf(presence.creator);
    const row = rows.get(place) ?? { count: 0, bytes: 0, createdAt: presence.creator, news: false };
    const { memUsed, drawingBuffer } = figuresOf(gpu);
    row.count++;
    row.bytes += memUsed + drawingBuffer;
    row.news ||= presence.polls === DETACHED_POLLS;
    rows.set(place, row);
  }
  for (const [place, { count, bytes, createdAt, news }] of rows) {
    const detail = `Outside the document, unused and not yet freed: ${count} holding ${megabytes(bytes)}.`;
    if (news) reportFinding(host, 'detachedContext', place, { detail, count, createdAt });
  }
  if (live.length && host.installed) timing.setTimeout(poll, POLL_MS, host);
  else polling.delete(host);
}

function watchForDetaching(gpu: Gpu): void {
  const { host, canvas } = gpu;
  if (!canvas || !('isConnected' in canvas)) return;
  if (!presences.has(gpu))
    presences.set(gpu, { creator: callerStack(), wasAttached: canvas.isConnected, frame: 0, polls: 0 });
  if (!polling.has(host)) timing.setTimeout(poll, POLL_MS, host);
  polling.add(host);
}

/** Finds objects that the page has dropped without freeing them. */
export const droppedObjects: Feature = (host) => collected.on(host, reportCollected);

/** Finds those, and contexts that live on with a canvas that the page has removed. */
export const leaks: Feature = (host) => {
  created.on(host, watchForDetaching);
  restored.on(host, watchForDetaching);
  frameEnded.on(host, notePresence);
  droppedObjects(host);
};
