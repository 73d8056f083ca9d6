import type { Browser, CDPSession } from 'playwright-core';
import { REPEATED_CRASH_ARGS } from '../crash-flags.ts';
import { CannotCheck } from './errors.ts';
import type { Monitor } from './monitor.ts';
import type { Fault } from './result.ts';

const crashes = new WeakMap<Browser, number>();

async function tell<T>(browser: Browser, ask: (session: CDPSession) => Promise<T>): Promise<T> {
  const session = await browser.newBrowserCDPSession();
  return ask(session).finally(() => session.detach());
}

export async function inject(fault: Fault, monitor: Monitor): Promise<void> {
  if (fault !== 'crash') {
    await monitor.ask(fault);
    return;
  }
  const browser = monitor.page.context().browser();
  if (!browser || !monitor.isChromium) throw new CannotCheck('Only Chromium can crash its GPU process. Use "switch".');
  crashes.set(browser, (crashes.get(browser) ?? 0) + 1);
  await tell(browser, (session) => session.send('Browser.crashGpuProcess'));
}

/** Call when a crash was not survived. It throws if the browser is to blame, and not the page. */
export async function requireRepeatableCrashes({ page }: Monitor): Promise<void> {
  const browser = page.context().browser();
  if (!browser || (crashes.get(browser) ?? 0) < 2) return;
  const { commandLine } = await tell(browser, (session) => session.send('SystemInfo.getInfo'));
  const missing = REPEATED_CRASH_ARGS.filter((flag) => !commandLine.includes(flag));
  if (missing.length === 0) return;
  throw new CannotCheck(
    `This browser was started without ${missing.join(' and ')}, so it restores no page after a second GPU crash. ` +
      'Add that to the `args` that launch it.',
  );
}
