/** What the check runs in every frame and worker, before the page's own scripts. */
import { installForExtension } from '../../injected/everything.ts';
import type { Mode, VitalsEvent } from '../../renderer-core/log/events.ts';
import type { Context } from '../../renderer-core/webgl/track/context.ts';
import { Device } from '../../renderer-core/webgpu/track/device.ts';
import { screensOf } from '../../renderer-core/webgpu/track/screens.ts';
import { runDeviceOutOfMemory, runOutOfMemory } from './out-of-memory.ts';
import { NO_ADAPTER, PROBE, type Probe, REPORT } from './protocol.ts';
import { watchUsage, whenNoAdapter } from './usage.ts';

const isInDocument = (canvas: object): canvas is HTMLCanvasElement => Reflect.get(canvas, 'isConnected');

export function attach(mode: Mode): void {
  if (PROBE in globalThis) return;
  // Installed as the extension does it, so a page that ships the library keeps its own settings.
  const layer = installForExtension({ mode });
  const usage = watchUsage(layer.host, layer.devices);

  const { stringify } = JSON;
  const report = (event: VitalsEvent) => Reflect.get(globalThis, REPORT)?.(stringify(event));
  layer.backlog().forEach(report);
  layer.on('*', report);
  whenNoAdapter(() => Reflect.get(globalThis, REPORT)?.(NO_ADAPTER));

  const live = () => [...layer.host.contexts(), ...layer.devices.contexts()].filter(({ isAlive }) => isAlive);
  const inUse = () => live().filter(usage.hasDrawn);
  const canvasesOf = (gpu: Context | Device) =>
    gpu instanceof Device ? screensOf(gpu).map(({ canvas }) => canvas) : gpu.canvas;

  const probe: Probe = {
    contexts: () => inUse().map(({ id }) => ({ realm: layer.realm, id })),
    canvases: () => [...live().flatMap(canvasesOf), ...usage.screens()].filter(isInDocument),
    contextOf: (canvas) => live().find((gpu) => [canvasesOf(gpu)].flat().includes(canvas))?.id,
    switch() {
      for (const { id } of inUse()) void layer.simulateGpuSwitch({ contextId: id });
    },
    oom() {
      for (const gpu of inUse()) {
        if (gpu instanceof Device) runDeviceOutOfMemory(layer, gpu.raw);
        else runOutOfMemory(layer, gpu.raw as WebGLRenderingContext);
      }
    },
  };
  Object.defineProperty(globalThis, PROBE, { value: probe });
}
