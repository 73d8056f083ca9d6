import type { Page } from 'playwright-core';
import { REPORT } from '../page/protocol.ts';
import { openTunnel } from './tunnel.ts';

export interface Evaluator {
  evaluate(expression: string): Promise<unknown>;
}

/** A new target starts only once every flattened session has let it, so Playwright cannot start it ahead of us. */
const HOLD_CHILDREN = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };

/**
 * Runs `script` first in every dedicated worker of a page in Chromium, nested ones and those of other sites' frames
 * too. The debugger does it, so no CSP can refuse and the worker's own URL and messages are untouched.
 */
export async function enterWorkers(
  page: Page,
  script: string,
  onReport: (worker: Evaluator, json: string) => void,
): Promise<void> {
  const { send, on } = await openTunnel(page);
  const evaluate = async (session: string, expression: string) =>
    (await send<{ result: { value: unknown } }>(session, 'Runtime.evaluate', { expression, returnByValue: true }))
      ?.result.value;

  // A worker that is being held has no timers yet, and reading its `location` crashes the page. So the script runs
  // later, at a breakpoint on the worker's first statement.
  on<{ sessionId: string; targetInfo: { type: string } }>(
    'Target.attachedToTarget',
    async ({ sessionId, targetInfo }) => {
      void send(sessionId, 'Target.setAutoAttach', HOLD_CHILDREN);
      if (targetInfo.type === 'worker') {
        await Promise.all([
          send(sessionId, 'Runtime.enable'),
          send(sessionId, 'Runtime.addBinding', { name: REPORT }),
          send(sessionId, 'Debugger.enable'),
          send(sessionId, 'EventBreakpoints.setInstrumentationBreakpoint', { eventName: 'scriptFirstStatement' }),
        ]);
      }
      await send(sessionId, 'Runtime.runIfWaitingForDebugger');
    },
  );

  on('Debugger.paused', async (_, session) => {
    await evaluate(session, script);
    await send(session, 'EventBreakpoints.disable');
    await send(session, 'Debugger.disable');
  });

  const workers = new Map<string, Evaluator>();
  on<{ payload: string }>('Runtime.bindingCalled', ({ payload }, session) => {
    const worker = workers.get(session) ?? { evaluate: (expression: string) => evaluate(session, expression) };
    workers.set(session, worker);
    onReport(worker, payload);
  });

  await send(undefined, 'Target.setAutoAttach', HOLD_CHILDREN);
}
