/** What the check runs in every frame and worker, before the page's own scripts. */
import { installForExtension } from '../../injected/everything.ts';
import type { Mode, VitalsEvent } from '../../renderer-core/log/events.ts';
import { runOutOfMemory } from './out-of-memory.ts';
import { PROBE, type Probe, REPORT } from './protocol.ts';
import { watchUsage } from './usage.ts';

const isInDocument = (canvas: object): canvas is HTMLCanvasElement => Reflect.get(canvas, 'isConnected');

export function attach(mode: Mode): void {
  if (PROBE in globalThis) return;
  // Installed as the extension does it, so a page that ships the library keeps its own settings.
  const layer = installForExtension({ mode });
  const usage = watchUsage(layer.host);

  const { stringify } = JSON;
  const report = (event: VitalsEvent) => Reflect.get(globalThis, REPORT)?.(stringify(event));
  layer.backlog().forEach(report);
  layer.on('*', report);

  const live = () => {
    const alive = new Set(layer.contexts().flatMap(({ id, state }) => (state === 'alive' ? id : [])));
    return layer.host.contexts().filter(({ id }) => alive.has(id));
  };
  const inUse = () => live().filter(({ canvas }) => usage.hasDrawn(canvas));

  const probe: Probe = {
    contexts: () => inUse().map(({ id }) => ({ realm: layer.realm, id })),
    canvases: () => [...live().map(({ canvas }) => canvas), ...usage.screens()].filter(isInDocument),
    switch() {
      for (const { id } of inUse()) void layer.simulateGpuSwitch({ contextId: id });
    },
    oom() {
      for (const { raw } of inUse()) runOutOfMemory(layer, raw as WebGLRenderingContext);
    },
  };
  Object.defineProperty(globalThis, PROBE, { value: probe });
}
