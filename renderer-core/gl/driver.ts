import * as GL from './constants.ts';

export type RawContext = WebGLRenderingContext | WebGL2RenderingContext;
export type Canvas = HTMLCanvasElement | OffscreenCanvas;

// biome-ignore lint/suspicious/noExplicitAny: GL methods are looked up by name, so their types are not known here
export type Native = (...args: any[]) => any;

/**
 * A context's unpatched methods, bound. Extension methods are there too, also without their suffix, so one rebuild
 * serves WebGL 1 and 2. Accessors are named like `get drawingBufferWidth`.
 */
export type Driver = WebGL2RenderingContext & Record<string, Native>;

/**
 * A dead GPU process answers 0 to everything for a while before `isContextLost` turns true. A line width is never 0
 * and costs a round trip, so it tells whether the answers before it were real.
 */
export const isAlive = (gl: Driver): boolean => !gl.isContextLost() && gl.getParameter(GL.LINE_WIDTH) > 0;

/** Makes a call with the page's arguments, and returns false if it throws. The page's own call will say why. */
export function tryCall(gl: Driver, method: string, args: unknown[]): boolean {
  try {
    gl[method](...args);
    return true;
  } catch {
    return false;
  }
}
