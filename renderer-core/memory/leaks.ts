import type { Context } from '../context.ts';
import { reportFinding } from '../diagnosis/findings.ts';
import type { Host } from '../host.ts';
import type { Stack } from '../log/events.ts';
import { timing } from '../platform.ts';
import type { LedgerEntry } from '../resources/resource.ts';
import { callerStack } from '../stack.ts';
import { figuresOf } from './reports.ts';
import { megabytes } from './state.ts';

/** A site leaks if it has more objects and more bytes this many times running, a second or more apart. */
const RISES = 5;
const RISE_GAP_MS = 900;
const LEAK_BYTES = 2 ** 20;
const POLL_MS = 1000;
/** Frameworks move canvases about, so one counts as detached only after this many polls without a frame. */
const DETACHED_POLLS = 2;

interface Site {
  stack: Stack;
  bytes: number;
  count: number;
  growth: number;
}

/** A site as first seen, and at its last step. */
interface Trend {
  first: number;
  bytes: number;
  count: number;
  at: number;
  rises: number;
}

const trends = new WeakMap<Context, WeakMap<Stack, Trend>>();

const placeOf = (stack: Stack = []): string => stack.map(({ line, column }) => `${line}.${column}`).join();

function follow(context: Context, site: Site, trend: Trend): void {
  const { stack, bytes, count } = site;
  site.growth = bytes - trend.first;
  const rose = bytes > trend.bytes && count > trend.count;
  if (bytes >= trend.bytes && (!rose || timing.date() - trend.at < RISE_GAP_MS)) return;
  Object.assign(trend, { bytes, count, at: timing.date(), rises: rose ? trend.rises + 1 : 0 });
  if (trend.rises < RISES || site.growth < LEAK_BYTES) return;
  const detail = `It has grown by ${megabytes(site.growth)} to ${megabytes(bytes)}, in ${count} objects.`;
  reportFinding(context, 'growingSite', placeOf(stack), { detail, count, createdAt: stack });
}

/** Live bytes by creation site, the largest first. Each call is a sample of their growth. */
export function sitesOf(context: Context): Site[] {
  const sites = new Map<Stack, Site>();
  for (const { stack, bytes } of context.shadow.ledger) {
    if (!stack || !bytes) continue;
    const site = sites.get(stack) ?? { stack, bytes: 0, count: 0, growth: 0 };
    site.bytes += bytes;
    site.count++;
    sites.set(stack, site);
  }
  const earlier = trends.get(context);
  const known = new WeakMap<Stack, Trend>();
  for (const site of sites.values()) {
    const { stack, bytes, count } = site;
    const trend = earlier?.get(stack) ?? { first: bytes, bytes, count, at: timing.date(), rises: 0 };
    known.set(stack, trend);
    follow(context, site, trend);
  }
  trends.set(context, known);
  return [...sites.values()].sort((a, b) => b.bytes - a.bytes);
}

export function reportCollected(context: Context, { kind, bytes, stack }: LedgerEntry): void {
  // These hold next to nothing, and leaving them to the collector is common practice.
  if (kind === 'shader' || kind === 'sync' || kind === 'query') return;
  reportFinding(context, 'collectedWithoutDelete', kind + placeOf(stack), () => ({
    detail: `A ${kind}${bytes ? ` of ${megabytes(bytes)}` : ''} was collected without having been deleted.`,
    createdAt: stack,
  }));
}

interface Presence {
  creator?: Stack;
  wasAttached: boolean;
  frame: number;
  polls: number;
}

const presences = new WeakMap<Context, Presence>();
const polling = new WeakSet<Host>();

export function notePresence(context: Context): void {
  const presence = presences.get(context);
  if (presence) presence.wasAttached ||= (context.canvas as HTMLCanvasElement).isConnected;
}

/** Removing a canvas makes no call that we see. The timer holds no context, and stops with the last or at `uninstall`. */
function poll(host: Host): void {
  const live = host.contexts().filter((context) => context.phase !== 'lost' && presences.has(context));
  const rows = new Map<string, { count: number; bytes: number; createdAt?: Stack; news: boolean }>();
  for (const context of live) {
    const presence = presences.get(context) as Presence;
    const { frame } = context.clock;
    notePresence(context);
    // A few canvases that were never shown are helpers, kept on purpose.
    const suspect = presence.wasAttached || live.length >= host.contextLimit / 2;
    const forsaken = suspect && !(context.canvas as HTMLCanvasElement).isConnected && presence.frame === frame;
    presence.polls = forsaken ? presence.polls + 1 : 0;
    presence.frame = frame;
    if (presence.polls < DETACHED_POLLS) continue;
    const place = placeOf(presence.creator);
    const row = rows.get(place) ?? { count: 0, bytes: 0, createdAt: presence.creator, news: false };
    const { memUsed, drawingBuffer } = figuresOf(context);
    row.count++;
    row.bytes += memUsed + drawingBuffer;
    row.news ||= presence.polls === DETACHED_POLLS;
    rows.set(place, row);
  }
  for (const [place, { count, bytes, createdAt, news }] of rows) {
    const detail = `Outside the document, unused and not yet freed: ${count} holding ${megabytes(bytes)}.`;
    if (news) reportFinding(host, 'detachedContext', place, { detail, count, createdAt });
  }
  if (live.length && host.observers.length) timing.setTimeout(poll, POLL_MS, host);
  else polling.delete(host);
}

export function watchForDetaching(context: Context): void {
  const { host, canvas } = context;
  if (!('isConnected' in canvas)) return;
  if (!presences.has(context))
    presences.set(context, { creator: callerStack(), wasAttached: canvas.isConnected, frame: 0, polls: 0 });
  if (!polling.has(host)) timing.setTimeout(poll, POLL_MS, host);
  polling.add(host);
}
