import { EventEmitter } from 'node:events';
import type { CDPSession } from 'playwright-core';
import { Requests } from '../../renderer-core/platform/requests.ts';

/** A DevTools protocol connection. `sessionId` names a child target; without it, the tunnel's own. */
export interface Tunnel {
  /** Resolves with nothing if the command fails or its target ends. */
  send<T>(sessionId: string | undefined, method: string, params?: object): Promise<T | undefined>;
  on<T>(method: string, listener: (params: T, sessionId: string | undefined) => void): void;
}

/**
 * Playwright gives no session for a worker, so a whole connection travels inside another as text. The protocol has
 * deprecated that, so only a page with a worker opens one.
 */
export async function openTunnel(carrier: CDPSession, targetId: string): Promise<Tunnel> {
  const root = await carrier.send('Target.attachToTarget', { targetId, flatten: false });

  const events = new EventEmitter();
  const requests = new Requests<never>();
  const sessions = new Set([root.sessionId]);

  carrier.on('Target.receivedMessageFromTarget', ({ sessionId: tunnelId, message }) => {
    if (tunnelId !== root.sessionId) return;
    const { id, result, method, params, sessionId } = JSON.parse(message);
    if (method) events.emit(method, params, sessionId);
    else requests.settle(id, result as never);
  });
  carrier.on('Target.detachedFromTarget', ({ sessionId }) => {
    if (sessionId === root.sessionId) for (const session of sessions) requests.abandon(session);
  });
  events.on('Target.attachedToTarget', ({ sessionId }) => sessions.add(sessionId));
  events.on('Target.detachedFromTarget', ({ sessionId }) => requests.abandon(sessionId));

  return {
    on: (method, listener) => events.on(method, listener),
    send: (sessionId, method, params) =>
      new Promise((resolve) => {
        const id = requests.open(resolve, sessionId ?? root.sessionId);
        const message = JSON.stringify({ id, sessionId, method, params });
        carrier.send('Target.sendMessageToTarget', { ...root, message }).catch(() => requests.settle(id));
      }),
  };
}
