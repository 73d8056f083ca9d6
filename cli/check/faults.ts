import { CannotCheck } from './errors.ts';
import type { Monitor } from './monitor.ts';
import type { Fault } from './result.ts';

export async function inject(fault: Fault, monitor: Monitor): Promise<void> {
  if (fault !== 'crash') {
    await monitor.ask(fault);
    return;
  }
  const browser = monitor.page.context().browser();
  if (!browser || !monitor.isChromium) throw new CannotCheck('Only Chromium can crash its GPU process. Use "switch".');
  const session = await browser.newBrowserCDPSession();
  await session.send('Browser.crashGpuProcess');
  await session.detach();
}
