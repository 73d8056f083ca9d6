import { judge } from '../../renderer-core/diagnosis/judge.ts';
import { tally } from '../../renderer-core/diagnosis/verdicts.ts';
import type { VerdictReport } from '../../renderer-core/log/events.ts';
import { isLive, loseContext, simulated } from '../../renderer-core/webgl/faults/lose.ts';
import type { SwitchOptions } from '../../renderer-core/webgl/faults/options.ts';
import type { Context } from '../../renderer-core/webgl/track/context.ts';
import type { Layer } from '../layer.ts';
import type { PageHost } from '../webgl/page-host.ts';

/** Until it resolves this holds the context, which could otherwise be collected with no verdict. */
function cycleOnce(
  layer: Layer,
  context: Context,
  { outageMs, restore = true }: SwitchOptions,
): Promise<VerdictReport> {
  const { cleanups } = layer;
  const cycle = (context.cycle?.number ?? 0) + 1;
  return new Promise((resolve) => {
    const giveUp = (): void => {
      const { verdict, reason } = judge({ unobservable: 'GPU Vitals was uninstalled before the verdict.' });
      resolve({ contextId: context.id, cycle, verdict, recoveredBy: null, reason, ...tally([]) });
    };
    const off = layer.on('verdict', (report: VerdictReport) => {
      if (report.contextId !== context.id || report.cycle !== cycle) return;
      off();
      if (cleanups.includes(giveUp)) cleanups.splice(cleanups.indexOf(giveUp), 1);
      resolve(report);
    });
    cleanups.push(giveUp);
    loseContext(context, simulated('A GPU switch was simulated.'), restore ? outageMs : null);
  });
}

/** Each round waits for the verdicts of the one before, and leaves out the contexts that did not come back. */
export async function simulateGpuSwitch(host: PageHost, options: SwitchOptions): Promise<VerdictReport[]> {
  const { contextId, repeat = 1 } = options;
  const reports: VerdictReport[] = [];
  for (let round = 0; round < repeat && host.installed; round++) {
    const live = host.contexts().filter((context) => (contextId ?? context.id) === context.id && isLive(context));
    if (!live.length) break;
    reports.push(...(await Promise.all(live.map((context) => cycleOnce(host.layer, context, options)))));
  }
  return reports;
}
