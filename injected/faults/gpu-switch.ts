import type { Context } from '../../renderer-core/context.ts';
import type { VerdictReport } from '../../renderer-core/log/events.ts';
import { callLoseExtension } from '../../renderer-core/resources/extensions.ts';
import type { SwitchOptions, Vitals } from '../api.ts';

/** One real loss. The layer is told the cause and nothing else: it finds out as it would of any other. */
function cycleOnce(
  vitals: Vitals,
  context: Context,
  { outageMs = 500, restore = true }: SwitchOptions,
): Promise<VerdictReport> {
  const number = (context.cycle?.number ?? 0) + 1;
  return new Promise((resolve) => {
    const off = vitals.on('verdict', (report) => {
      if (report.contextId !== context.id || report.cycle !== number) return;
      off();
      resolve(report);
    });
    context.nextLoss = { cause: 'simulated', certain: true, evidence: ['A GPU switch was simulated.'] };
    callLoseExtension(context, 'loseContext');
    const comeBack = (): void => {
      const { cycle } = context;
      if (cycle?.number !== number || !cycle.eventSeen || cycle.pendingEvent) setTimeout(comeBack, 10);
      else if (cycle.wasHidden || cycle.cancelled) callLoseExtension(context, 'restoreContext');
    };
    if (restore) setTimeout(comeBack, outageMs);
  });
}

export async function simulateGpuSwitch(
  vitals: Vitals,
  contexts: Context[],
  options: SwitchOptions,
): Promise<VerdictReport[]> {
  const reports: VerdictReport[] = [];
  for (let round = 0; round < (options.repeat ?? 1); round++) {
    const live = contexts.filter(
      ({ id, phase, home }) => (options.contextId ?? id) === id && phase === 'live' && !home.isContextLost(),
    );
    reports.push(...(await Promise.all(live.map((context) => cycleOnce(vitals, context, options)))));
  }
  return reports;
}
