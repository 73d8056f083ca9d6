import type { Canvas } from './gl/driver.ts';

export function labelOfCanvas(canvas: Canvas): string {
  if (!('id' in canvas)) return 'OffscreenCanvas';
  const [className] = canvas.classList;
  return `canvas${canvas.id ? `#${canvas.id}` : className ? `.${className}` : ''}`.slice(0, 200);
}
