import type { VitalsEvent } from '../renderer-core/log/events.ts';
import { createReporter } from '../renderer-core/log/fleet/reporter.ts';
import { isInDocument } from '../renderer-core/platform/canvas.ts';
import { outsideZones, type Timer, timing } from '../renderer-core/platform/timing.ts';
import { CURRENT_PROGRAM } from '../renderer-core/webgl/gl/constants.ts';
import type { ContextInfo } from './api.ts';
import type { Layer } from './layer.ts';

const POLL_MS = 1000;

/** Makes the layer's reports from its events, those so far included. Returns a function that brings them up to date. */
export function startReports(layer: Layer): () => void {
  /** The contexts that are no probes, and whether each one's canvas has been in the document. */
  const shown = new Map<string, boolean>();
  const isShown = (contextId: string) => isInDocument(layer.canvasOf(contextId));
  const reporter = createReporter({
    visitId: layer.realm,
    userAgent: globalThis.navigator?.userAgent ?? '',
    settings: layer.settings,
    isInUse: (contextId) => isShown(contextId) || shown.get(contextId) === false,
    judges: () => layer.watchers.some(({ depth }) => depth),
  });
  let timer: Timer | undefined;

  /** The monitor sees no draw, so a canvas outside the document counts once it has a program. Returns if any has none. */
  function findUsedContexts(): boolean {
    let isUndecided = false;
    const rows = layer.contexts() as ContextInfo[];
    const newest = rows.filter(({ api }) => api === 'webgpu').pop();
    for (const { id, api, state, memUsed, label } of rows) {
      if (memUsed) reporter.add({ type: 'memory', contextId: id, memUsed } as VitalsEvent);
      if (isShown(id)) shown.set(id, true);
      // Engines try a device before they ask for the one that they use.
      if (api === 'webgpu' && id !== newest?.id && !memUsed && label === 'GPUDevice' && state === 'alive') {
        shown.delete(id);
        continue;
      }
      if (shown.has(id) || state === 'lost') continue;
      const gl = () => layer.canvasOf(id)?.getContext(api) as WebGLRenderingContext | undefined;
      if (!api.startsWith('webgl') || gl()?.getParameter(CURRENT_PROGRAM)) shown.set(id, false);
      else isUndecided = true;
    }
    return isUndecided;
  }

  function update(trigger?: VitalsEvent | Event): void {
    const now = timing.date();
    const isHidden = globalThis.document?.hidden;
    const toggled = trigger?.type === 'visibilitychange';
    const isUndecided = findUsedContexts();
    if (trigger && 'seq' in trigger) add(trigger);
    // The time up to now was spent hidden.
    if (toggled ? !isHidden : isHidden) reporter.postpone(now);
    // A phone may end a hidden page without another event.
    const isLeaving = !layer.installed || trigger?.type === 'pagehide' || (toggled && isHidden);
    for (const report of reporter.take(now, isLeaving)) layer.sendReport(report);
    const pending = reporter.pending(now);
    layer.keepReports?.(pending);
    timing.clearTimeout(timer);
    if (layer.installed && (pending.length || isUndecided)) timer = timing.setTimeout(update, POLL_MS);
  }

  function add(event: VitalsEvent): void {
    if (event.type === 'program' && !shown.has(event.contextId)) shown.set(event.contextId, false);
    if (event.type === 'contextCollected') shown.delete(event.contextId);
    reporter.add(event);
  }

  const backlog = layer.backlog();
  // After the backlog's last events have been delivered, so that none comes twice.
  timing.queueMicrotask(() => {
    findUsedContexts();
    backlog.forEach(add);
    layer.on('*', update);
    update();
  });
  for (const type of ['visibilitychange', 'pagehide']) {
    outsideZones(() => globalThis.addEventListener?.(type, update));
    layer.cleanups.push(() => globalThis.removeEventListener?.(type, update));
  }
  layer.cleanups.push(() => timing.queueMicrotask(update));
  return update;
}
