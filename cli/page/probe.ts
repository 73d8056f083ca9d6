/** What the check runs in every frame and worker, before the page's own scripts. */
import { installForExtension } from '../../injected/install.ts';
import type { Mode, VitalsEvent } from '../../renderer-core/log/events.ts';
import { runOutOfMemory } from './out-of-memory.ts';
import { PROBE, type Probe, REPORT } from './protocol.ts';
import { watchUsage } from './usage.ts';

export function attach(mode: Mode): void {
  if (PROBE in globalThis) return;
  // Installed as the extension does it, so a page that ships the library keeps its own settings.
  const layer = installForExtension({ mode });
  const usage = watchUsage();

  const { stringify } = JSON;
  const report = (event: VitalsEvent) => Reflect.get(globalThis, REPORT)?.(stringify(event));
  layer.backlog().forEach(report);
  layer.on('*', report);

  const inUse = () =>
    layer.contexts().flatMap(({ id, state }) => {
      const canvas = layer.canvasOf(id);
      const gl = canvas && usage.drawnContextOf(canvas);
      return gl ? [{ id, canvas, gl, alive: state === 'alive' }] : [];
    });

  const probe: Probe = {
    contexts: () => inUse().map(({ id, alive }) => ({ realm: layer.realm, id, alive })),
    canvases: () =>
      [...inUse().flatMap(({ alive, canvas }) => (alive ? [canvas] : [])), ...usage.screens()].filter(
        (canvas): canvas is HTMLCanvasElement => 'isConnected' in canvas && canvas.isConnected,
      ),
    switch() {
      for (const { id, alive } of inUse()) if (alive) void layer.simulateGpuSwitch({ contextId: id });
    },
    oom() {
      for (const { gl, alive } of inUse()) if (alive) runOutOfMemory(layer, gl);
    },
  };
  Object.defineProperty(globalThis, PROBE, { value: probe });
}
