import type { Layer } from '../layer.ts';
import type { Method } from './protocol.ts';
import type { Remote } from './remote.ts';

export const remotesOf = (layer: Layer) => [...layer.remotes] as Remote[];

/** Calls the layer, or the worker that owns the context named by the first argument. */
export function callLayer(layer: Layer, method: Method, ...args: unknown[]): unknown {
  const owner = remotesOf(layer).find((remote) => remote.contexts().some(({ id }) => id === args[0]));
  return owner ? owner.call(method, ...args) : Reflect.apply(layer[method], layer, args);
}
