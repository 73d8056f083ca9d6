import type { Faults } from '../events.ts';
import { formatBytes, formatCount, plural } from './format.ts';

/** One phrase for each armed fault. */
export function describeFaults({ loseAtCall, loseAtStartUp, weakerGpu, deletesThrow, memoryBudget }: Faults): string[] {
  const weakenings = [
    ...Object.entries(weakerGpu?.limits ?? {}).map(([name, value]) => `${name} ${value}`),
    ...(weakerGpu?.withoutExtensions?.length
      ? [`${plural(weakerGpu.withoutExtensions.length, 'extension')} fewer`]
      : []),
  ];
  const pastBudget = memoryBudget?.onExceeded === 'loss' ? 'the context is lost' : 'allocations fail';
  return [
    loseAtCall && `loss at call ${formatCount(loseAtCall)}`,
    loseAtStartUp && 'loss during start-up',
    weakerGpu && `weaker GPU after a restore (${weakenings.join(', ') || 'no change'})`,
    deletesThrow && 'deletes throw',
    memoryBudget && `${pastBudget} past ${formatBytes(memoryBudget.bytes)}`,
  ].filter((phrase) => typeof phrase === 'string');
}
