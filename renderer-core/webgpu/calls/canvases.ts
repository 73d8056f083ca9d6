import { copyOf } from '../shadow/arguments.ts';
import { CanvasTexture, canvasOf, KeptCanvas, setCanvas } from '../shadow/canvases.ts';
import { keptOf, translate } from '../shadow/kept.ts';
import { calls, directly } from '../shadow/native-device.ts';
import type { Wrap, Wrappers } from '../track/host.ts';
import { isUnseen } from '../track/made.ts';

const configure: Wrap = (native) =>
  function (this: GPUCanvasContext, ...args: [GPUCanvasConfiguration]) {
    if (calls.areDirect) return native.apply(this, args);
    const shadow = keptOf(args[0]?.device)?.shadow;
    const configuration = shadow ? copyOf(args[0]) : args[0];
    native.apply(this, shadow ? [translate(configuration)] : args);
    // A simulated loss blanks the canvas in this way.
    if (isUnseen()) return;
    setCanvas(this, shadow && new KeptCanvas(shadow, this, configuration));
    if (shadow && shadow.device.host.modeFor(this.canvas) === 'observe') shadow.device.mode = 'observe';
  };

const getCurrentTexture: Wrap = (native) =>
  function (this: GPUCanvasContext) {
    let texture: GPUTexture = native.call(this);
    const canvas = calls.areDirect ? undefined : canvasOf(this);
    if (!canvas) return texture;
    // The page expects an empty one.
    if (texture === canvas.redrawn) {
      directly(() => canvas.configure());
      texture = native.call(this);
    }
    canvas.redrawn = undefined;
    if (!keptOf(texture)) new CanvasTexture(canvas, texture);
    return texture;
  };

export const CANVASES: Wrappers = {
  GPUCanvasContext: {
    configure,
    getCurrentTexture,
    unconfigure: (native) =>
      function (this: GPUCanvasContext) {
        native.call(this);
        setCanvas(this, undefined);
      },
    getConfiguration: (native) =>
      function (this: GPUCanvasContext) {
        const configuration: GPUCanvasConfiguration | null = native.call(this);
        if (configuration) configuration.device = canvasOf(this)?.shadow.handle ?? configuration.device;
        return configuration;
      },
  },
};
