import { type Call, type CallTable, command, query } from '../calls/call.ts';
import { route } from '../calls/dispatch.ts';
import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import { notify } from '../host.ts';
import type { ResourceKind } from '../log/events.ts';
import { restoreBindings } from '../recovery/borrow.ts';
import { noticeLoss } from '../recovery/lifecycle.ts';
import { moveToStandIn } from '../recovery/outage.ts';
import { callerStack } from '../stack.ts';
import { capitalised, free, type Resource, resourceOf } from './resource.ts';

export type Factory = (context: Context, handle: object, firstArgument: number) => Resource;

function create(context: Context, call: Call, args: unknown[], lifetime: Lifetime): object | null {
  const first = (args[0] as number) >>> 0;
  if (context.phase === 'waiting' && lifetime.accepts?.(first) === false) moveToStandIn(context, call.name);
  const handle = context.gl[call.name](...args);
  if (!handle) {
    // Some browsers give nothing while lost. The stand-in has real objects to give.
    if (context.phase === 'live' && context.gl.isContextLost()) noticeLoss(context);
    return context.phase === 'waiting' && moveToStandIn(context, call.name)
      ? create(context, call, args, lifetime)
      : null;
  }
  const resource = lifetime.make(context, handle, first);
  const { entry, kind } = resource;
  if (context.host.settings.stacks && kind !== 'sync' && kind !== 'query') entry.stack = callerStack();
  if (context.phase === 'lost') resource.era = -1;
  else {
    if (context.phase === 'waiting') resource.epoch = 0;
    context.shadow.ledger.add(entry);
    context.collector.register(resource, entry, entry);
  }
  return handle;
}

/** The shadow changes first and whole, so that a driver that throws leaves nothing half destroyed. */
function destroy(resource: Resource, deleteNative: () => void): void {
  const { context } = resource;
  const hasBacking = resource.epoch === context.epoch;
  resource.holders++;
  resource.deleted = true;
  resource.quickAs = -1;
  resource.unbind();
  context.drawReady = false;
  if (--resource.holders === 0) free(resource);
  try {
    if (hasBacking) deleteNative();
  } catch {
    context.deletesFail = true;
    restoreBindings(context);
  }
}

export interface Lifetime {
  make: Factory;
  /** Whether GL takes the creator's first argument. A lost context does not check it. */
  accepts?: (firstArgument: number) => boolean;
  /** Whether GL refuses to delete it just now. */
  pinned?: (resource: never) => boolean;
}

function remove(context: Context, call: Call, args: unknown[], kind: ResourceKind, { pinned }: Lifetime): unknown {
  const resource = resourceOf(args[0]);
  const native = (): unknown => context.gl[call.name](resource?.backing ?? args[0]);
  if (resource?.context !== context || resource.kind !== kind) return context.gl[call.name](...args);
  if (context.phase === 'waiting') return route(context, call, args);
  const forgiving = context.mode === 'protect';
  if (resource.era !== context.era) {
    if (context.phase !== 'lost') notify('staleUse', context, resource, call);
    return forgiving ? undefined : native();
  }
  if (pinned?.(resource as never)) return native();
  if (!forgiving) native();
  if (!resource.deleted) destroy(resource, forgiving ? native : () => {});
}

/** A driver that threw on the delete does not know of it. */
export const withDeleteStatus = (_: Context, result: unknown, { deleted }: Resource, pname: number): unknown =>
  pname === GL.DELETE_STATUS && result === false ? deleted : result;

/** The `create*`, `delete*` and `is*` calls of one kind of object. */
export function lifetimeCalls(kind: ResourceKind, lifetime: Lifetime, creator?: string): CallTable {
  const name = capitalised(kind);
  return {
    [creator ?? `create${name}`]: query('', { run: (context, call, args) => create(context, call, args, lifetime) }),
    [`delete${name}`]: command('O', undefined, {
      run: (context, call, args) => remove(context, call, args, kind, lifetime),
    }),
    [`is${name}`]: query('O'),
  };
}
