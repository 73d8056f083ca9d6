import { noticeLoss } from '../../lifecycle/losses.ts';
import type { ResourceKind } from '../../log/events.ts';
import { track } from '../../memory/ledger.ts';
import { callerStack } from '../../platform/stack.ts';
import { capitalised } from '../../platform/values.ts';
import * as GL from '../gl/constants.ts';
import { moveToStandIn } from '../recover/outage.ts';
import { restoreBindings } from '../shadow/borrow.ts';
import { Buffer } from '../shadow/buffers.ts';
import { Framebuffer } from '../shadow/framebuffers.ts';
import { Program } from '../shadow/programs.ts';
import { Query } from '../shadow/queries.ts';
import { Renderbuffer } from '../shadow/renderbuffers.ts';
import { free, type Resource, resourceOf } from '../shadow/resource.ts';
import { Sampler } from '../shadow/samplers.ts';
import { ShaderObject } from '../shadow/shaders.ts';
import { Sync } from '../shadow/syncs.ts';
import { Texture } from '../shadow/textures.ts';
import { TransformFeedback } from '../shadow/transform-feedback.ts';
import { VertexArray } from '../shadow/vertex-arrays.ts';
import { type Call, type CallTable, command, query } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { route } from './dispatch.ts';
import { staleUse } from './hooks.ts';

interface Lifetime {
  Class: new (context: Context, kind: ResourceKind, handle: object) => Resource;
  /** Where that is not `create` and the kind's name. */
  creator?: string;
  /** Whether GL takes the creator's first argument. A lost context does not check it. */
  accepts?: (firstArgument: number) => boolean;
  /** Whether GL refuses to delete it just now. */
  pinned?: (resource: never) => boolean;
}

const LIFETIMES: Record<ResourceKind, Lifetime> = {
  buffer: { Class: Buffer },
  framebuffer: { Class: Framebuffer },
  program: { Class: Program },
  query: { Class: Query },
  renderbuffer: { Class: Renderbuffer },
  sampler: { Class: Sampler },
  shader: { Class: ShaderObject, accepts: (type) => type === GL.VERTEX_SHADER || type === GL.FRAGMENT_SHADER },
  sync: { Class: Sync, creator: 'fenceSync', accepts: (condition) => condition === GL.SYNC_GPU_COMMANDS_COMPLETE },
  texture: { Class: Texture },
  transformFeedback: { Class: TransformFeedback, pinned: ({ state }: TransformFeedback) => !!state.program },
  vertexArray: { Class: VertexArray },
};

function create(context: Context, call: Call, args: unknown[], kind: ResourceKind): object | null {
  const lifetime = LIFETIMES[kind];
  const first = (args[0] as number) >>> 0;
  if (context.phase === 'waiting' && lifetime.accepts?.(first) === false) moveToStandIn(context, call.name);
  const handle = context.gl[call.name](...args);
  if (!handle) {
    // Some browsers give nothing while lost. The stand-in has real objects to give.
    if (context.phase === 'live' && context.gl.isContextLost()) noticeLoss(context);
    return context.phase === 'waiting' && moveToStandIn(context, call.name) ? create(context, call, args, kind) : null;
  }
  const resource = new lifetime.Class(context, kind, handle);
  if (resource instanceof ShaderObject) resource.type = first;
  const { entry } = resource;
  if (context.host.settings.stacks && kind !== 'sync' && kind !== 'query') entry.stack = callerStack();
  if (context.phase === 'lost') resource.shadow = null;
  else {
    if (context.phase === 'waiting') resource.driverId = 0;
    track(context, resource);
  }
  return handle;
}

/** The shadow changes first and whole, so that a driver that throws leaves nothing half destroyed. */
function destroy(resource: Resource, deleteNative: () => void): void {
  const { context } = resource;
  const hasBacking = resource.driverId === context.driverId;
  resource.holders++;
  resource.deleted = true;
  resource.quickOn = 0;
  resource.unbind();
  context.fast.forgetDraw();
  if (--resource.holders === 0) free(resource);
  try {
    if (hasBacking) deleteNative();
  } catch {
    context.deletesFail = true;
    restoreBindings(context);
  }
}

function remove(context: Context, call: Call, args: unknown[], kind: ResourceKind): unknown {
  const resource = resourceOf(args[0]);
  const native = (): unknown => context.gl[call.name](resource?.backing ?? args[0]);
  if (resource?.context !== context || resource.kind !== kind) return context.gl[call.name](...args);
  if (context.phase === 'waiting') return route(context, call, args);
  const forgiving = context.mode === 'protect';
  if (resource.shadow !== context.shadow) {
    if (context.phase !== 'lost') staleUse.notify(context, resource, call);
    return forgiving ? undefined : native();
  }
  if (LIFETIMES[kind].pinned?.(resource as never)) return native();
  if (!forgiving) native();
  if (!resource.deleted) destroy(resource, forgiving ? native : () => {});
}

/** The calls that make, delete and recognise each kind of object. */
export const lifetimeCalls: CallTable = {};
for (const kind of Object.keys(LIFETIMES) as ResourceKind[]) {
  const name = capitalised(kind);
  const { creator } = LIFETIMES[kind];
  lifetimeCalls[creator ?? `create${name}`] = query('', {
    // A page makes fences in every frame, which is no sign that it is building anything.
    role: creator ? undefined : 'create',
    run: (context, call, args) => create(context, call, args, kind),
  });
  lifetimeCalls[`delete${name}`] = command('O', undefined, {
    role: 'delete',
    run: (context, call, args) => remove(context, call, args, kind),
  });
  lifetimeCalls[`is${name}`] = query('O', { role: 'exists' });
}
