// What the monitor and the page's host both need when the page asks for a context.
import { type Canvas, labelOfCanvas } from '../../renderer-core/platform/canvas.ts';
import { outsideZones } from '../../renderer-core/platform/timing.ts';
import type { RawContext } from '../../renderer-core/webgl/gl/driver.ts';

export const canvasPrototypes = (): (object | undefined)[] => [
  globalThis.HTMLCanvasElement?.prototype,
  globalThis.OffscreenCanvas?.prototype,
];

/** Gives the context, or else what the browser says of its refusal. */
export function requestContext(
  canvas: Canvas,
  request: () => RawContext | null,
): [raw: RawContext | null, message: string] {
  let message = '';
  const onError = (event: Event): void => {
    message = (event as WebGLContextEvent).statusMessage?.slice(0, 4000);
  };
  outsideZones(() => canvas.addEventListener('webglcontextcreationerror', onError));
  try {
    const raw = request();
    return [raw, raw ? '' : message];
  } finally {
    canvas.removeEventListener('webglcontextcreationerror', onError);
  }
}

export const describeEviction = (newer: Canvas | null, alive: number): string =>
  `It was lost as ${newer ? labelOfCanvas(newer) : 'another context'} was created, with ${alive} alive.`;
