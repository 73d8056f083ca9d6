import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { type CallTable, command, enumQuery, query } from '../track/call.ts';
import { Resource, resourceOf } from './resource.ts';

/** A fence. Its replacement starts unsignalled, so one that the page has seen signalled is answered from here. */
export class Sync extends Resource {
  signalled = false;

  override create(gl: Driver): object | null {
    const fence = gl.fenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
    return fence;
  }
}

const waitResult = (sync: Sync): number => (sync.signalled ? GL.ALREADY_SIGNALED : GL.TIMEOUT_EXPIRED);
const status = (sync: Sync): number => (sync.signalled ? GL.SIGNALED : GL.UNSIGNALED);

function liveSync(handle: unknown): Sync | undefined {
  const sync = resourceOf(handle);
  return sync instanceof Sync && !sync.deleted ? sync : undefined;
}

export const syncCalls: CallTable = {
  waitSync: command('O'),
  clientWaitSync: query('O', {
    waits: (_, args) => Number(args[2]) > 0,
    result(_, result: number, sync: Sync): number {
      if (result === GL.TIMEOUT_EXPIRED) return waitResult(sync);
      sync.signalled ||= result !== GL.WAIT_FAILED;
      return result;
    },
    whileWaiting(_, handle: unknown): number | undefined {
      const sync = liveSync(handle);
      return sync && waitResult(sync);
    },
  }),
  getSyncParameter: enumQuery('Ou', {
    result(_, result: unknown, sync: Sync, pname: number): unknown {
      if (pname !== GL.SYNC_STATUS) return result;
      sync.signalled ||= result === GL.SIGNALED;
      return status(sync);
    },
    whileWaiting(_, handle: unknown, pname: number): number | undefined {
      const sync = pname === GL.SYNC_STATUS ? liveSync(handle) : undefined;
      return sync && status(sync);
    },
  }),
};
