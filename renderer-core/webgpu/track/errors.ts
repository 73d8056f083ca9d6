import { shadowState } from '../../lifecycle/gpu.ts';
import { Hook } from '../../lifecycle/hooks.ts';
import { memoryOf } from '../../memory/state.ts';
import { outsideZones } from '../../platform/timing.ts';
import type { Device } from './device.ts';
import type { Wrappers } from './host.ts';
import { after, madeOf, unseen } from './made.ts';

// We see a device's errors as they reach the page. A scope of ours around a call of the page's would take them from it.

/** The numbers of the allocations that were made within a scope: after the first, up to the second. */
export type Span = [after: number, upTo: number];

interface Scope {
  filter: GPUErrorFilter;
  allocations: number;
  /** An error that only we have raised. */
  simulated?: GPUError;
}

/** The page's own, the innermost last. */
const scopesOf = shadowState((_: Device): Scope[] => []);

/** An error has reached the page, through a scope if there is a span. */
export const errorSeen = new Hook<Device, GPUError, Span | undefined>();

const FILTERS = ['validation', 'out-of-memory'] as const;

/** Runs calls of our own in scopes of our own. Resolves with their error, which the page never sees. */
export const quietly = ({ raw }: Pick<Device, 'raw'>, work: () => void): Promise<GPUError | undefined> =>
  unseen(() => {
    let errors: Promise<GPUError | null>[];
    for (const filter of FILTERS) raw.pushErrorScope(filter);
    try {
      work();
    } finally {
      errors = FILTERS.map(() => raw.popErrorScope().catch(() => null));
    }
    return Promise.all(errors).then(([first, second]) => first ?? second ?? undefined);
  });

/** Gives an out-of-memory error to the scope that would catch a real one. False if the page has none. */
export function raiseInScope(device: Device, error: GPUOutOfMemoryError): boolean {
  const scope = scopesOf(device)
    .filter(({ filter }) => filter === 'out-of-memory')
    .pop();
  if (scope) scope.simulated ??= error;
  return !!scope;
}

export function listenForErrors(device: Device): void {
  const { raw } = device;
  const onError = ({ error }: GPUUncapturedErrorEvent): void => {
    if (device.raw === raw) errorSeen.notify(device, error, undefined);
  };
  outsideZones(() => raw.addEventListener('uncapturederror', onError));
}

export const ERROR_SCOPES: Wrappers = {
  GPUDevice: {
    pushErrorScope: after(({ device, isStale }, [filter]: [GPUErrorFilter]) => {
      if (!isStale) scopesOf(device).push({ filter, allocations: memoryOf(device).allocations });
    }),
    popErrorScope: (native) =>
      function (this: GPUDevice) {
        const result: Promise<GPUError | null> = native.call(this);
        const owner = madeOf(this);
        const scope = owner && !owner.isStale && scopesOf(owner.device).pop();
        if (!scope) return result;
        const span: Span = [scope.allocations, memoryOf(owner.device).allocations];
        return result.then((real) => {
          if (owner.isStale) return real;
          const error = real ?? scope.simulated ?? null;
          if (error) errorSeen.notify(owner.device, error, span);
          return error;
        });
      },
  },
};
