import { judge } from '../../renderer-core/diagnosis/judge.ts';
import { tally } from '../../renderer-core/diagnosis/verdicts.ts';
import { simulated } from '../../renderer-core/lifecycle/simulated.ts';
import type { VerdictReport } from '../../renderer-core/log/events.ts';
import { endOutage, isLive, loseContext } from '../../renderer-core/webgl/faults/lose.ts';
import type { SwitchOptions } from '../../renderer-core/webgl/faults/options.ts';
import type { Context } from '../../renderer-core/webgl/track/context.ts';
import { endDeviceOutage, loseDevice } from '../../renderer-core/webgpu/faults/lose.ts';
import { Device } from '../../renderer-core/webgpu/track/device.ts';
import type { FullLayer } from './layer.ts';

/** How many times each layer has been told to stop. */
const stops = new WeakMap<FullLayer, number>();

/** Until it resolves this holds the context, which could otherwise be collected with no verdict. */
function cycleOnce(
  layer: FullLayer,
  context: Context | Device,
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
    const loss = [simulated('A GPU switch was simulated.'), restore ? outageMs : null] as const;
    if (context instanceof Device) loseDevice(context, ...loss);
    else loseContext(context, ...loss);
  });
}

/** Each round waits for the verdicts of the one before, and leaves out the contexts that did not come back. */
export async function simulateGpuSwitch(layer: FullLayer, options: SwitchOptions): Promise<VerdictReport[]> {
  const { contextId, repeat = 1 } = options;
  const reports: VerdictReport[] = [];
  const stopsBefore = stops.get(layer);
  for (let round = 0; round < repeat && layer.installed && stops.get(layer) === stopsBefore; round++) {
    const all = [...layer.host.contexts().filter(isLive), ...layer.devices.contexts().filter(({ isAlive }) => isAlive)];
    const live = all.filter(({ id }) => (contextId ?? id) === id);
    if (!live.length) break;
    reports.push(...(await Promise.all(live.map((context) => cycleOnce(layer, context, options)))));
  }
  return reports;
}

export function stopGpuSwitch(layer: FullLayer): void {
  stops.set(layer, (stops.get(layer) ?? 0) + 1);
  for (const context of layer.host.contexts()) endOutage(context);
  endDeviceOutage(layer.devices);
}
