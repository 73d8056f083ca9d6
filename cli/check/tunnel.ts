import { EventEmitter } from 'node:events';
import type { Page } from 'playwright-core';
import { Requests } from '../../renderer-core/requests.ts';

/** A DevTools protocol connection. `sessionId` names a child target; without it, the page. */
export interface Tunnel {
  /** Resolves with nothing if the command fails or its target ends. */
  send<T>(sessionId: string | undefined, method: string, params?: object): Promise<T | undefined>;
  on<T>(method: string, listener: (params: T, sessionId: string) => void): void;
}

/** Playwright's sessions cannot address their children, so a whole connection travels inside one as text. */
export async function openTunnel(page: Page): Promise<Tunnel> {
  const carrier = await page.context().newCDPSession(page);
  const { targetId } = (await carrier.send('Target.getTargetInfo')).targetInfo;
  const root = await carrier.send('Target.attachToTarget', { targetId, flatten: false });

  const events = new EventEmitter();
  const requests = new Requests<never>();

  carrier.on('Target.receivedMessageFromTarget', ({ message }) => {
    const { id, result, method, params, sessionId } = JSON.parse(message);
    if (method) events.emit(method, params, sessionId);
    else requests.settle(id, result as never);
  });
  events.on('Target.detachedFromTarget', ({ sessionId }) => requests.abandon(sessionId));

  return {
    on: (method, listener) => events.on(method, listener),
    send: (sessionId, method, params) =>
      new Promise((resolve) => {
        const id = requests.open(resolve, sessionId);
        const message = JSON.stringify({ id, sessionId, method, params });
        carrier.send('Target.sendMessageToTarget', { ...root, message }).catch(() => requests.settle(id));
      }),
  };
}
