import { frameEnded } from '../../renderer-core/lifecycle/clock.ts';
import { created, type Gpu } from '../../renderer-core/lifecycle/gpu.ts';
import type { Canvas } from '../../renderer-core/platform/canvas.ts';
import { drawingBufferOf } from '../../renderer-core/webgl/shadow/picture.ts';
import { programsOf } from '../../renderer-core/webgl/shadow/programs.ts';
import type { WebGlHost } from '../../renderer-core/webgl/track/host.ts';
import type { WebGpuHost } from '../../renderer-core/webgpu/track/host.ts';

/** Calls `notice` after each call of a method, where this realm has it. */
function after<T>(className: string, method: string, notice: (self: T, firstArgument: unknown) => void): void {
  const prototype = Reflect.get(globalThis, className)?.prototype;
  if (!prototype?.[method]) return;
  prototype[method] = new Proxy(prototype[method], {
    apply(original, self, args) {
      const result = Reflect.apply(original, self, args);
      notice(self, args[0]);
      return result;
    },
  });
}

export function whenNoAdapter(notice: () => void): void {
  const prototype = globalThis.GPU?.prototype;
  if (!prototype) return;
  prototype.requestAdapter = new Proxy(prototype.requestAdapter, {
    apply: (original, self, args) =>
      Reflect.apply(original, self, args).then((adapter: GPUAdapter | null) => {
        if (!adapter) notice();
        return adapter;
      }),
  });
}

/** Learns which contexts draw, and which canvases show what was drawn elsewhere. It keeps none of them alive. */
export function watchUsage(host: WebGlHost, devices: WebGpuHost) {
  const withContext = new WeakSet<object>();
  const drawn = new WeakSet<object>();
  const screens = new WeakSet<Canvas>();
  const screenList: WeakRef<Canvas>[] = [];

  function addScreen(canvas: Canvas): void {
    if (!screens.has(canvas)) screenList.push(new WeakRef(canvas));
    screens.add(canvas);
  }

  created.on(host, ({ canvas }) => withContext.add(canvas));
  frameEnded.on(host, (context) => {
    if (programsOf(context).current || drawingBufferOf(context).picture?.writtenFrame) drawn.add(context);
  });
  frameEnded.on(devices, (device) => drawn.add(device));
  after<GPUCanvasContext>('GPUCanvasContext', 'configure', ({ canvas }) => withContext.add(canvas));
  after<HTMLCanvasElement>('HTMLCanvasElement', 'transferControlToOffscreen', addScreen);
  after<ImageBitmapRenderingContext>('ImageBitmapRenderingContext', 'transferFromImageBitmap', ({ canvas }) =>
    addScreen(canvas),
  );
  after<CanvasRenderingContext2D>('CanvasRenderingContext2D', 'drawImage', ({ canvas }, source) => {
    if (withContext.has(source as object)) addScreen(canvas);
  });

  return {
    hasDrawn: (gpu: Gpu) => drawn.has(gpu),
    screens: () => screenList.flatMap((screen) => screen.deref() ?? []),
  };
}
