import type { Driver } from '../gl/driver.ts';
import type { Context } from '../track/context.ts';

/** Pixels straight into an array, pixels by way of a buffer, and a buffer's own bytes. */
export type Path = 'direct' | 'staged' | 'buffer';

/**
 * To defeat fingerprinting, a browser or an extension may falsify any of the paths. The first batch to use one also
 * reads a known pattern through it, which settles whether it is honest.
 */
export type Honesty = Partial<Record<Path, boolean>>;

const honesties = new WeakMap<Driver, Honesty>();

export function honestyOf({ gl }: Context): Honesty {
  const honesty = honesties.get(gl) ?? {};
  honesties.set(gl, honesty);
  return honesty;
}

/** The best path for pixels that is not known to be falsified. */
export function pixelPathFor(context: Context, blocking: boolean): Path {
  const paths: Path[] = !context.webgl2 ? ['direct'] : blocking ? ['direct', 'staged'] : ['staged', 'direct'];
  return paths.find((path) => honestyOf(context)[path] !== false) ?? paths[0];
}

export const hasTriedBlockingReads = (context: Context): boolean => honestyOf(context).direct !== undefined;
