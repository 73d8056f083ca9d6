import { coverOf } from '../../renderer-core/flat/pen-calls.ts';
import type { Feature } from '../../renderer-core/lifecycle/host.ts';
import { restored } from '../../renderer-core/lifecycle/losses.ts';
import type { Canvas } from '../../renderer-core/platform/canvas.ts';
import { ownListener } from '../../renderer-core/platform/own-listener.ts';
import type { Pen } from '../../renderer-core/platform/scratch-canvas.ts';
import { outsideZones } from '../../renderer-core/platform/timing.ts';
import { prepareImage } from '../../renderer-core/webgpu/content/images.ts';
import { awaitsFlats, noteWiped } from '../../renderer-core/webgpu/content/showings.ts';
import { canvasPrototypes } from '../webgl/requests.ts';
import type { DeviceHost } from './device-host.ts';
import { followPixels, penPrototypes } from './pixel-patches.ts';

/** For the entry that does not bring 2D canvases back: one that a crash has wiped is wrong until it is painted all over. */
export const wipedCanvases: Feature<DeviceHost> = (host) => {
  const { patcher } = host;
  let wiped = new WeakSet<object>();
  let awaited = 0;
  let followsPaints = false;

  function followPaints(): void {
    followsPaints = true;
    for (const prototype of penPrototypes()) {
      for (const name of ['clearRect', 'fillRect', 'drawImage', 'putImageData', 'reset']) {
        patcher.patch(prototype, name, (native) => {
          return function (this: Pen, ...args: unknown[]) {
            native.apply(this, args);
            const mayHeal = wiped.has(this.canvas) && args[0] !== this.canvas && !this.isContextLost();
            if (mayHeal && coverOf(this, name, args)) wiped.delete(this.canvas);
          };
        });
      }
    }
    for (const prototype of canvasPrototypes()) {
      for (const side of ['width', 'height']) {
        const wrap = (native: (value: unknown) => void) =>
          function (this: Canvas, value: unknown) {
            native.call(this, value);
            wiped.delete(this);
          };
        patcher.patch(prototype, side, wrap, 'set');
      }
    }
    followPixels(
      patcher,
      (source) => wiped.has(source),
      (_, target) => wiped.add(target),
    );
  }

  const onEvent = ownListener(({ type, target, isTrusted }: Event): void => {
    if (!isTrusted || !target || !host.installed) return;
    awaited += type === 'contextlost' ? 1 : -1;
    wiped.add(target);
    noteWiped(target);
    if (!followsPaints) followPaints();
  });

  for (const prototype of canvasPrototypes()) {
    patcher.patch(prototype, 'getContext', (native) => {
      return function (this: Canvas, ...args: unknown[]) {
        const context = native.apply(this, args);
        if (context && args[0] === '2d')
          for (const type of ['contextlost', 'contextrestored'])
            outsideZones(() => this.addEventListener(type, onEvent, true));
        return context;
      };
    });
  }
  // A page that has been told of the loss has what it means to have.
  restored.on(host, (_, { isHidden }) => {
    if (!isHidden) wiped = new WeakSet();
  });
  awaitsFlats.doneBy(host, () => awaited > 0);
  prepareImage.doneBy(host, ({ cycle }, source) => ({
    source,
    damage: cycle?.isHidden && wiped.has(source) ? { state: 'missing' } : undefined,
  }));
};
