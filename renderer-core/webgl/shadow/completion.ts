import { timing } from '../../platform/timing.ts';
import * as GL from '../gl/constants.ts';
import type { Context } from '../track/context.ts';
import { extensionsOf } from '../track/extensions.ts';
import { upToDate, usable } from './pending.ts';
import type { Resource } from './resource.ts';

// `COMPLETION_STATUS_KHR` only says whether asking for a status would block, so it never needs a working context.

/** A shader or a program. */
type Compiled = Resource & { completed: boolean };

/** A page that asks about one object this often in one task is waiting in a loop, and no restore can come meanwhile. */
const MAX_POLLS = 200;

let polls: Map<Resource, number> | undefined;

function isSpinningOn(resource: Resource): boolean {
  if (!polls) {
    polls = new Map();
    timing.setTimeout(() => {
      polls = undefined;
    });
  }
  const count = (polls.get(resource) ?? 0) + 1;
  polls.set(resource, count);
  return count > MAX_POLLS;
}

export function completionWhileWaiting(context: Context, handle: unknown): boolean | undefined {
  const resource = usable<Compiled>(context, handle);
  if (!resource || !extensionsOf(context).enabled.has('khr_parallel_shader_compile')) return;
  return (!!upToDate(context, handle) && resource.completed) || isSpinningOn(resource);
}

/** What the page has seen complete stays so through a rebuild. On a GPU without the extension, everything is. */
export function knownCompletion(context: Context, resource: Compiled, pname: number): true | undefined {
  const extension =
    pname === GL.COMPLETION_STATUS_KHR && extensionsOf(context).enabled.get('khr_parallel_shader_compile');
  if (extension && (resource.completed || extension.absent)) return true;
}

export function noteCompletion(resource: Compiled, result: unknown, pname: number): void {
  const waitedForIt = pname === GL.LINK_STATUS || pname === GL.COMPILE_STATUS;
  if (waitedForIt || (pname === GL.COMPLETION_STATUS_KHR && result)) resource.completed = true;
}
