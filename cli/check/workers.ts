import type { CDPSession, Frame, Page } from 'playwright-core';
import { REPORT } from '../page/protocol.ts';
import { openTunnel, type Tunnel } from './tunnel.ts';

export interface Evaluator {
  evaluate(expression: string): Promise<unknown>;
}

type OnReport = (worker: Evaluator, json: string) => void;
type TargetInfo = { type: string; targetId: string };

/** A new target starts only once every flattened session has let it, so Playwright cannot start it ahead of us. */
const HOLD_CHILDREN = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };

/** Readies the tunnel's own target, and each that it starts. Resolves once the first may run. */
function enterThrough({ send, on }: Tunnel, target: TargetInfo, script: string, onReport: OnReport): Promise<void> {
  const evaluate = async (session: string | undefined, expression: string) =>
    (await send<{ result: { value: unknown } }>(session, 'Runtime.evaluate', { expression, returnByValue: true }))
      ?.result.value;

  // A worker that is being held has no timers yet, and reading its `location` crashes the page. So the script runs
  // later, at a breakpoint on the worker's first statement.
  async function prepare(session: string | undefined, { type }: TargetInfo): Promise<void> {
    void send(session, 'Target.setAutoAttach', HOLD_CHILDREN);
    if (type !== 'worker') return;
    await Promise.all([
      send(session, 'Runtime.enable'),
      send(session, 'Runtime.addBinding', { name: REPORT }),
      send(session, 'Debugger.enable'),
      send(session, 'EventBreakpoints.setInstrumentationBreakpoint', { eventName: 'scriptFirstStatement' }),
    ]);
  }

  on<{ sessionId: string; targetInfo: TargetInfo }>('Target.attachedToTarget', async ({ sessionId, targetInfo }) => {
    await prepare(sessionId, targetInfo);
    await send(sessionId, 'Runtime.runIfWaitingForDebugger');
  });

  on('Debugger.paused', async (_, session) => {
    await evaluate(session, script);
    await send(session, 'EventBreakpoints.disable');
    await send(session, 'Debugger.disable');
  });

  const workers = new Map<string | undefined, Evaluator>();
  on<{ payload: string }>('Runtime.bindingCalled', ({ payload }, session) => {
    const worker = workers.get(session) ?? { evaluate: (expression: string) => evaluate(session, expression) };
    workers.set(session, worker);
    onReport(worker, payload);
  });

  return prepare(undefined, target);
}

/**
 * Runs `script` first in every dedicated worker of a page in Chromium, nested ones and those of other sites' frames
 * too. The debugger does it, so no CSP can refuse and the worker's own URL and messages are untouched.
 */
export async function enterWorkers(page: Page, script: string, onReport: OnReport): Promise<void> {
  /** Playwright does not say which frame a target is, but only a frame that is one gets a session. */
  async function sessionOf(targetId: string): Promise<CDPSession | undefined> {
    const attempt = async (frame: Frame) => {
      const session = await page.context().newCDPSession(frame);
      if ((await session.send('Target.getTargetInfo')).targetInfo.targetId === targetId) return session;
      void session.detach().catch(() => {});
      throw new Error('Another frame.');
    };
    return Promise.any(page.frames().map(attempt)).catch(() => undefined);
  }

  async function enter(parent: CDPSession, target: TargetInfo): Promise<void> {
    const frame = target.type === 'iframe' && (await sessionOf(target.targetId));
    if (frame) await holdChildren(frame);
    else await enterThrough(await openTunnel(parent, target.targetId), target, script, onReport);
  }

  async function holdChildren(session: CDPSession): Promise<void> {
    session.on('Target.attachedToTarget', async ({ sessionId, targetInfo }) => {
      // A tunnel's own attachment is announced too.
      if (held.has(targetInfo.targetId)) return;
      held.add(targetInfo.targetId);
      // A worker that is not entered is counted as unmonitored.
      await enter(session, targetInfo).catch(() => {});
      // Playwright cannot address the holding session either, but ending it lets the target start.
      await session.send('Target.detachFromTarget', { sessionId }).catch(() => {});
      held.delete(targetInfo.targetId);
    });
    await session.send('Target.setAutoAttach', { ...HOLD_CHILDREN, filter: [{ type: 'worker' }, { type: 'iframe' }] });
  }

  const held = new Set<string>();
  await holdChildren(await page.context().newCDPSession(page));
}
