import type { Api } from '../../log/events.ts';
import { type Native, tagOf } from '../../platform/values.ts';
import * as GL from './constants.ts';

export type RawContext = WebGLRenderingContext | WebGL2RenderingContext;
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

export const LOST = 'webglcontextlost';
export const RESTORED = 'webglcontextrestored';

export const isContext = (value: unknown): value is RawContext => /^WebGL2?RenderingContext$/.test(tagOf(value) ?? '');

export const apiOf = (raw: RawContext): Api => (tagOf(raw) === 'WebGL2RenderingContext' ? 'webgl2' : 'webgl');

export const LOSE_CONTEXT_CALLED = 'The page called loseContext().';
