import type { Vitals } from '../../injected/api.ts';

/** A page may never allocate again by itself, so this makes the allocation that does not fit. */
export function runOutOfMemory(layer: Vitals, gl: WebGLRenderingContext): void {
  const bound = gl.getParameter(gl.ARRAY_BUFFER_BINDING);
  const straw = gl.createBuffer();
  gl.bindBuffer(gl.ARRAY_BUFFER, straw);
  layer.setFaults({ memoryBudget: { bytes: 1, onExceeded: 'loss' } });
  gl.bufferData(gl.ARRAY_BUFFER, 1024, gl.STATIC_DRAW);
  layer.setFaults({});
  gl.bindBuffer(gl.ARRAY_BUFFER, bound);
  gl.deleteBuffer(straw);
}

export function runDeviceOutOfMemory(layer: Vitals, device: GPUDevice): void {
  layer.setFaults({ memoryBudget: { bytes: 1, onExceeded: 'loss' } });
  device.createBuffer({ size: 1024, usage: GPUBufferUsage.VERTEX });
  layer.setFaults({});
}
