import { forceRoom, prepareFor, reportWorkingSet } from '../../../memory/eviction.ts';
import { reportOutOfMemory } from '../../../memory/incidents.ts';
import { ledgerOf, noteAllocation, setResident } from '../../../memory/ledger.ts';
import { memoryOf, noteFailure } from '../../../memory/state.ts';
import { timing } from '../../../platform/timing.ts';
import * as GL from '../../gl/constants.ts';
import { borrow } from '../../shadow/borrow.ts';
import { type Resource, renew } from '../../shadow/resource.ts';
import type { Texture } from '../../shadow/textures.ts';
import type { Call } from '../../track/call.ts';
import type { Context } from '../../track/context.ts';
import { drainErrors, dropDyingErrors, oweErrors, takeErrors } from '../../track/errors.ts';

/** Browsers refuse some sizes outright, and next to an allocation this large a `getError` costs nothing. */
const ALWAYS_CHECKED_BYTES = 64 * 2 ** 20;

/** Tells the driver the size of what `work` asks for, which only a simulated budget has a use for. */
export function request(context: Context, bytes: number, work: () => void): void {
  const memory = memoryOf(context);
  memory.requested = bytes;
  try {
    work();
  } finally {
    memory.requested = 0;
  }
}

/** Runs `work` on an empty error queue and returns the errors that it raised. */
export function tryOnce(context: Context, growth: number, work: () => void): Set<number> {
  const { gl } = context;
  const memory = memoryOf(context);
  request(context, growth, work);
  const errors = dropDyingErrors(context, takeErrors(gl));
  const ledger = ledgerOf(context);
  if (errors.has(GL.OUT_OF_MEMORY)) noteFailure(memory, ledger.resident, growth, true);
  else if (!errors.size && !gl.isContextLost()) {
    memory.checkedBytes = Math.max(memory.checkedBytes, ledger.resident + growth);
    memory.ceiling = Math.max(memory.ceiling, ledger.resident + growth);
  }
  return errors;
}

/** Tries again for as long as more can be released. Returns the errors of the last try. */
function tryWithRoom(resource: Resource, growth: number, spared: number, work: () => void): Set<number> {
  const { context } = resource;
  const memory = memoryOf(context);
  const ledger = ledgerOf(context);
  if (memory.firm && ledger.resident + growth > memory.ceiling) forceRoom(context, growth, spared);
  for (;;) {
    const errors = tryOnce(context, growth, work);
    if (!errors.has(GL.OUT_OF_MEMORY)) return errors;
    const { resident } = ledger;
    reportOutOfMemory(context, resource, growth);
    forceRoom(context, growth, spared);
    if (ledger.resident === resident) {
      memory.failedAt = timing.date();
      return errors;
    }
  }
}

export const refill = (resource: Resource): void => borrow(resource.context, (gl) => resource.rebuild(gl));

/** Brings a texture back from our copy. If there is no room, the page is told as it would have been on uploading it. */
export function revive(texture: Texture): void {
  const { context, entry } = texture;
  const { bytes } = entry;
  if (bytes) drainErrors(context);
  prepareFor(context, bytes);
  renew(texture);
  if (!bytes) refill(texture);
  else if (tryWithRoom(texture, bytes, context.clock.frame, () => refill(texture)).has(GL.OUT_OF_MEMORY)) {
    memoryOf(context).starved.add(entry);
    oweErrors(context, [GL.OUT_OF_MEMORY]);
    reportWorkingSet(context, ledgerOf(context).resident + bytes, 'the GPU gives');
  } else noteAllocation(context, entry);
}

const VALIDATING = 0;
const CALLING = 1;
const RECORDING = 2;

/** The page's allocating call that is running. */
const current = {
  context: null as Context | null,
  method: '',
  args: [] as unknown[],
  stage: VALIDATING,
  /** Set if the driver refused it but the shadow takes it, to the bytes that the resource still has. */
  deferred: null as [Resource, number] | null,
};

function callDriver(): void {
  current.stage = CALLING;
  current.context?.gl[current.method](...current.args);
  current.stage = RECORDING;
}

/**
 * Runs a call that specifies storage. Its handler goes first, since only that knows the size: it validates, has
 * `allocate` make the native call, and then records. A call that it finds invalid goes to the driver for its error.
 */
export function runAllocation(context: Context, call: Call, args: unknown[], values: unknown[]): void {
  current.context = context;
  current.method = call.name;
  current.args = args;
  current.stage = VALIDATING;
  try {
    try {
      call.record?.(...(values as [Context]));
    } catch (error) {
      if (current.stage === CALLING) throw error;
      // Arguments that break our handler make the driver throw too, and that is no fault of ours.
      if (current.stage === VALIDATING) callDriver();
      context.fault(error);
    }
    if (current.stage === VALIDATING) callDriver();
    if (!current.deferred) return;
    const [{ entry }, resident] = current.deferred;
    memoryOf(context).starved.add(entry);
    setResident(context, entry, resident);
  } finally {
    current.context = current.deferred = null;
  }
}

/** Does what `allocate` promises, and releases idle textures if that takes room. */
export function allocateWithRoom(resource: Resource, bytes: number, doubtful: boolean): boolean {
  const { context, entry } = resource;
  const { clock } = context;
  const memory = memoryOf(context);
  let growth = bytes - entry.resident;
  if (growth > 0) prepareFor(context, growth);
  if (!entry.bytes && resource.kind === 'texture') (resource as Texture).loadFrame = memory.loadFrame = clock.frame;
  if (
    !doubtful &&
    (growth <= 0 || (ledgerOf(context).resident + growth <= memory.checkedBytes && growth <= ALWAYS_CHECKED_BYTES))
  ) {
    request(context, growth, callDriver);
    return true;
  }
  drainErrors(context);
  growth = bytes - entry.resident;
  const { drawFrames } = memory;
  const errors = tryWithRoom(resource, growth, drawFrames[+(drawFrames[0] === clock.frame)], callDriver);
  oweErrors(context, errors);
  errors.delete(GL.CONTEXT_LOST_WEBGL);
  if (!errors.size) return true;
  memoryOf(context).unchecked = true;
  // A texture that could fit by itself is kept, and uploaded once there is room.
  if (errors.has(GL.OUT_OF_MEMORY) && context.protecting && resource.kind === 'texture' && bytes <= memory.ceiling)
    current.deferred = [resource, entry.resident];
  return !!current.deferred;
}
