import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import { timing } from '../platform.ts';
import { sitesOf } from './leaks.ts';

const MAX_LISTED = 50;
const SAMPLE_MS = 200;
/** Lists are large, and a streamed buffer changes the totals a little all the time: both wait this long. */
const SLOW_SAMPLE_MS = 1000;
const SMALL_CHANGE = 0.01;

interface Sample {
  at: number;
  memUsed: number;
  resident: number;
  copies: number;
  criticalThreshold: number;
  resized: boolean;
  listedAt: number;
  /** Storage has come or gone since the lists were sent. */
  relist: boolean;
}

const samples = new WeakMap<Context, Sample>();
const multisampling = new WeakMap<Context, number>();

/** Asked while the default framebuffer is still the bound one. */
export function noteSampleCount(context: Context): void {
  multisampling.set(context, context.attributes.antialias ? context.gl.getParameter(GL.SAMPLES) : 0);
}

/** One colour buffer, the multisampled one that resolves into it, and depth with stencil. */
function drawingBufferBytes(context: Context): number {
  const { home, attributes, shadow } = context;
  const count = multisampling.get(context) ?? 0;
  const color = shadow.canvasSettings.get('drawingBufferStorage')?.[0] === GL.RGBA16F ? 8 : 4;
  const depth = attributes.depth || attributes.stencil ? 4 : 0;
  const pixels = home['get drawingBufferWidth']() * home['get drawingBufferHeight']();
  return pixels * (color * (1 + count) + depth * Math.max(1, count));
}

export function figuresOf(context: Context): Record<'memUsed' | 'resident' | 'drawingBuffer' | 'copies', number> {
  const { memUsed, resident, copies } = context.shadow;
  return {
    memUsed,
    resident: context.phase === 'waiting' ? 0 : resident,
    drawingBuffer: drawingBufferBytes(context),
    copies,
  };
}

export function reportMemory(context: Context, withLists: boolean): void {
  const { shadow, host, id: contextId } = context;
  const { criticalThreshold } = host.settings;
  const { released } = context.memory;
  const figures = figuresOf(context);
  const last = samples.get(context);
  const at = timing.date();
  const lists = last?.relist === false || !withLists ? null : listsOf(context);
  samples.set(context, {
    at,
    ...figures,
    criticalThreshold,
    resized: false,
    listedAt: lists ? at : (last?.listedAt ?? 0),
    relist: !lists && last?.relist !== false,
  });
  if (released.textures) host.emit('memoryReleased', { contextId, ...released });
  released.textures = released.bytes = 0;
  host.emit('memory', { contextId, ...figures, byKind: { ...shadow.bytes }, criticalThreshold, ...lists });
}

const listsOf = (context: Context) => ({
  largest: context
    .resources()
    .filter(({ entry }) => entry.bytes)
    .sort((a, b) => b.entry.bytes - a.entry.bytes)
    .slice(0, MAX_LISTED)
    .map((resource) => resource.summary()),
  sites: sitesOf(context).slice(0, MAX_LISTED),
});

export function noteChange(context: Context, what: 'relist' | 'resized'): void {
  const last = samples.get(context);
  if (last) last[what] = true;
  context.clock.wake();
}

/** Between frames. A steady page sends nothing. */
export function reportIfChanged(context: Context, idle: boolean): void {
  const { shadow, host, memory } = context;
  const last = samples.get(context);
  if (last) {
    const change =
      Math.abs(shadow.memUsed - last.memUsed) +
      Math.abs(shadow.copies - last.copies) +
      (context.phase === 'waiting' ? last.resident : Math.abs(shadow.resident - last.resident)) +
      memory.released.bytes;
    if (!change && !last.relist && !last.resized && last.criticalThreshold === host.settings.criticalThreshold) return;
    const pause = change > shadow.memUsed * SMALL_CHANGE || last.resized ? SAMPLE_MS : SLOW_SAMPLE_MS;
    if (!idle && timing.date() - last.at < pause) return;
  }
  reportMemory(context, idle || timing.date() - (last?.listedAt ?? 0) >= SLOW_SAMPLE_MS);
}
