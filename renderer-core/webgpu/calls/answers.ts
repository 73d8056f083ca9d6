import { handOver } from '../../lifecycle/losses.ts';
import { witnessOf } from '../content/witness.ts';
import { Submit } from '../shadow/encoders.ts';
import { MOST_IN_SCOPE, type Scope, scopesOf } from '../shadow/scopes.ts';
import type { Shadow } from '../shadow/shadow.ts';
import type { Wrappers } from '../track/host.ts';
import { intercept } from './call.ts';

// A dead device answers as if all were well. An answer counts only from a device that is seen to be alive afterwards.

/** Asks again on each new device until one gives a true answer. `isProof` tells one that no dead device would give. */
export async function answerTruly<T>(shadow: Shadow, ask: () => Promise<T>, isProof = (_: T) => false): Promise<T> {
  for (;;) {
    const { native } = shadow;
    const asked = ask();
    if ((await asked.then(isProof, () => false)) || shadow.isOver || (await native.survives())) return asked;
    await native.succeeded.promise;
    if (shadow.isOver) return asked;
  }
}

/** The error that a scope would have caught, found by making its objects again. */
async function findError(shadow: Shadow, { calls }: Scope): Promise<GPUError | null> {
  const error = shadow.native.quietly(() => {
    for (const call of calls) if (call && !(call instanceof Submit)) (call.make() as Partial<GPUBuffer>).destroy?.();
  });
  await witnessOf(shadow).read();
  const wasRefused = calls.some((call) => !call || (call instanceof Submit && call.ran === false));
  const found = (await error) ?? (wasRefused ? new GPUValidationError('A call on the queue was not valid.') : null);
  if (!found && calls.length >= MOST_IN_SCOPE)
    handOver(shadow.device, 'unanswerableQuery', 'An error scope was open for too long to tell what it had caught.');
  return found;
}

const pushErrorScope = intercept((call) => {
  const { shadow } = call.self;
  const scope = { filter: `${call.args[0]}` as GPUErrorFilter, calls: [], pushedOn: shadow.native };
  call.make();
  scopesOf(shadow).push(scope);
});

const popErrorScope = intercept((call) => {
  const { shadow } = call.self;
  const scope = scopesOf(shadow).pop();
  let popped: Promise<GPUError | null> | undefined = call.make();
  if (!scope) return popped;
  const ask = async (): Promise<GPUError | null> => {
    const { native } = shadow;
    const answer = popped;
    popped = undefined;
    const isWhole = scope.pushedOn === native || shadow.isOver;
    return (await answer) ?? (isWhole || native !== shadow.native ? null : findError(shadow, scope));
  };
  return answerTruly(shadow, ask, Boolean);
});

export const ANSWERS: Wrappers = {
  GPUDevice: { pushErrorScope, popErrorScope },
  GPUShaderModule: { getCompilationInfo: intercept((call) => answerTruly(call.self.shadow, () => call.make())) },
  GPUQueue: {
    // A page only paces itself by this, and reads through `mapAsync`.
    onSubmittedWorkDone: intercept((call) => {
      const { shadow } = call.self;
      return answerTruly(
        shadow,
        () => call.make(),
        () => !shadow.device.inOutage,
      );
    }),
  },
};
