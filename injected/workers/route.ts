import { type FullLayer, remotesOf } from '../tools/layer.ts';
import type { Method } from './protocol.ts';

/** Calls the layer, or the worker that owns the context named by the first argument. */
export function callLayer(layer: FullLayer, method: Method, ...args: unknown[]): unknown {
  const owner = remotesOf(layer).find((remote) => remote.contexts().some(({ id }) => id === args[0]));
  return owner ? owner.call(method, ...args) : Reflect.apply(layer[method], layer, args);
}
