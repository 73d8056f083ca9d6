// biome-ignore-all lint/complexity/noArguments: overloads depend on the argument count, and rest arrays are garbage
import type { Call } from '../renderer-core/calls/call.ts';
import type { Native } from '../renderer-core/gl/driver.ts';
import type { ExtensionWatch } from '../renderer-core/resources/extension-use.ts';
import { resourceOf } from '../renderer-core/resources/resource.ts';
import { stateCalls } from '../renderer-core/resources/state.ts';
import { contextOf } from './context-stamp.ts';

/** Besides the state setters, these only change the shadow, so they need not even ask whether the context is lost. */
const BINDINGS =
  /^(bind(?!Attrib)|activeTexture|useProgram|texParameter|vertexAttrib(I?Pointer|Divisor)|(en|dis)ableVertex)/;

const namesWatched = ({ enums }: ExtensionWatch, a: unknown, b: unknown, c: unknown, d: unknown): boolean =>
  enums.has(a as number) || enums.has(b as number) || enums.has(c as number) || enums.has(d as number);

/**
 * A wrapper for a call that takes up to six numbers and at most one object. When none of them needs converting, it
 * goes straight to the call's handler.
 */
export function lightPath(call: Call, native: Native, general: Native): Native | undefined {
  const { name, signature, prepare, record } = call;
  if (!record || signature.includes('.') || !(stateCalls[name] || BINDINGS.test(name))) return;
  const count = signature.length;
  const objectAt = signature.indexOf('O');
  const maskOf = (letter: string): number =>
    [...signature].reduce((mask, each, at) => mask | (+(each === letter) << at), 0);
  const floats = maskOf('f');
  const booleans = maskOf('b');
  const isPlain = (value: unknown, at: number): boolean =>
    at >= count ||
    at === objectAt ||
    (typeof value === 'number'
      ? (value & 0x7fffffff) === value || ((floats >> at) & 1) === 1
      : typeof value === 'boolean' && ((booleans >> at) & 1) === 1);

  return function (this: unknown, a: unknown, b: unknown, c: unknown, d: unknown, e: unknown, f: unknown) {
    const context = contextOf(this);
    const handle = objectAt < 0 ? null : objectAt === 0 ? a : objectAt === 1 ? b : c;
    const resource = handle === null ? null : resourceOf(handle);
    if (resource && prepare && resource.epoch === context?.fastEpoch) prepare(context, resource);
    if (
      !context ||
      context.fastEpoch < 0 ||
      (context.shadow.watch !== null && namesWatched(context.shadow.watch, a, b, c, d)) ||
      arguments.length < count ||
      (resource !== null && (resource === undefined || resource.epoch !== context.fastEpoch || resource.deleted)) ||
      !(isPlain(a, 0) && isPlain(b, 1) && isPlain(c, 2) && isPlain(d, 3) && isPlain(e, 4) && isPlain(f, 5))
    ) {
      return general.apply(this, arguments as never);
    }
    const backing = resource?.backing ?? null;
    native.call(
      this,
      objectAt === 0 ? backing : a,
      objectAt === 1 ? backing : b,
      objectAt === 2 ? backing : c,
      d,
      e,
      f,
    );
    try {
      context.clock.touch();
      // What lies past the signature is the page's own business, and a handler's defaults must apply there.
      if (count <= 3)
        record(
          context,
          objectAt === 0 ? resource : a,
          objectAt === 1 ? resource : count > 1 ? b : undefined,
          objectAt === 2 ? resource : count > 2 ? c : undefined,
        );
      else
        record(context, a, b, objectAt === 2 ? resource : c, d, count > 4 ? e : undefined, count > 5 ? f : undefined);
    } catch (error) {
      context.fault(error);
    }
  };
}
