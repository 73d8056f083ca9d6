import { EventEmitter } from 'node:events';
import type { Page } from 'playwright-core';
import { REPORT } from '../page/protocol.ts';

/** The part of a DevTools protocol session that a child target can offer too. */
interface Channel {
  send(method: string, params?: object): Promise<unknown>;
  on<T>(method: string, listener: (params: T) => void): unknown;
}

export interface Evaluator {
  evaluate(expression: string): Promise<unknown>;
}

interface Attachment {
  sessionId: string;
  targetInfo: { type: string };
}

/** Playwright has no way to address a child session, so its messages travel inside its parent's. */
function childChannel(parent: Channel, sessionId: string): Channel {
  const inbox = new EventEmitter().setMaxListeners(0);
  let lastId = 0;
  parent.on<{ sessionId: string; message: string }>('Target.receivedMessageFromTarget', (received) => {
    if (received.sessionId !== sessionId) return;
    const { id, method, params, result } = JSON.parse(received.message);
    inbox.emit(String(id ?? method), params ?? result);
  });
  const gone = new Promise<void>((resolve) => {
    parent.on<{ sessionId: string }>(
      'Target.detachedFromTarget',
      (event) => event.sessionId === sessionId && resolve(),
    );
  });
  return {
    on: (method, listener) => inbox.on(method, listener),
    async send(method, params) {
      const id = ++lastId;
      const reply = new Promise((resolve) => inbox.once(String(id), resolve));
      await parent.send('Target.sendMessageToTarget', { sessionId, message: JSON.stringify({ id, method, params }) });
      return Promise.race([reply, gone]);
    },
  };
}

/**
 * Runs `script` first in every dedicated worker of a page in Chromium, nested ones and those of other sites' frames
 * too. The debugger does it, so no CSP can refuse and the worker's own URL and messages are untouched.
 */
export async function enterWorkers(
  page: Page,
  script: string,
  onReport: (worker: Evaluator, json: string) => void,
): Promise<void> {
  function followChildren(parent: Channel): Promise<unknown> {
    parent.on<Attachment>('Target.attachedToTarget', async ({ sessionId, targetInfo }) => {
      const child = childChannel(parent, sessionId);
      // A target may end at any moment, so nothing here may fail. A paused frame may hold its replies back.
      void Promise.allSettled([followChildren(child)]);
      if (targetInfo.type === 'worker') await Promise.allSettled(enter(child));
      await Promise.allSettled([child.send('Runtime.runIfWaitingForDebugger')]);
    });
    return parent.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: false });
  }

  function enter(channel: Channel): Promise<unknown>[] {
    const worker: Evaluator = {
      async evaluate(expression) {
        const reply = await channel.send('Runtime.evaluate', { expression, returnByValue: true });
        return (reply as { result: { value: unknown } } | undefined)?.result.value;
      },
    };
    channel.on<{ payload: string }>('Runtime.bindingCalled', ({ payload }) => onReport(worker, payload));
    // A worker that is waiting for the debugger has no timers yet, and reading its `location` crashes the page.
    // So the script runs later, at a breakpoint on the first statement. Leaving the debugger resumes the worker.
    channel.on('Debugger.paused', async () => {
      await Promise.allSettled([worker.evaluate(script)]);
      await Promise.allSettled([channel.send('EventBreakpoints.disable'), channel.send('Debugger.disable')]);
    });
    return [
      channel.send('Runtime.enable'),
      channel.send('Runtime.addBinding', { name: REPORT }),
      channel.send('Debugger.enable'),
      channel.send('EventBreakpoints.setInstrumentationBreakpoint', { eventName: 'scriptFirstStatement' }),
    ];
  }

  await followChildren((await page.context().newCDPSession(page)) as unknown as Channel);
}
