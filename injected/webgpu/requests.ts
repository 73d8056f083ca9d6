import type { Stack } from '../../renderer-core/log/events.ts';
import type { Canvas } from '../../renderer-core/platform/canvas.ts';
import { boundary, callerStack } from '../../renderer-core/platform/stack.ts';
import { outsideZones } from '../../renderer-core/platform/timing.ts';
import { prototypeOf } from '../../renderer-core/webgpu/track/host.ts';
import type { Patcher } from '../patcher.ts';

export interface DeviceListener {
  /** Before the page has it. */
  adopt(raw: GPUDevice, adapter: GPUAdapter, stack: Stack): void;
  /** It must call `destroy`. */
  destroying(raw: GPUDevice, destroy: () => void): void;
  configured(raw: GPUDevice, canvas: Canvas): void;
}

/** Tells of a page's devices as it gets them, gives them a canvas and destroys them. No frame makes these calls. */
export function patchRequests(patcher: Patcher, listener: DeviceListener): void {
  patcher.patch(prototypeOf('GPUAdapter'), 'requestDevice', (native) => {
    return function (this: GPUAdapter, ...args: unknown[]) {
      // Other wrappers may lie around this one.
      boundary.entry = this.requestDevice;
      const stack = callerStack();
      return native.apply(this, args).then((raw: GPUDevice) => {
        try {
          outsideZones(() => listener.adopt(raw, this, stack));
        } catch (error) {
          console.warn('GPU Vitals:', error);
        }
        return raw;
      });
    };
  });
  patcher.patch(prototypeOf('GPUDevice'), 'destroy', (native) => {
    return function (this: GPUDevice) {
      boundary.entry = this.destroy;
      listener.destroying(this, () => native.call(this));
    };
  });
  patcher.patch(prototypeOf('GPUCanvasContext'), 'configure', (native) => {
    return function (this: GPUCanvasContext, ...args: [GPUCanvasConfiguration]) {
      native.apply(this, args);
      listener.configured(args[0].device, this.canvas);
    };
  });
}
