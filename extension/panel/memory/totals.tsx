import type { EventOf } from '../../../renderer-core/log/events.ts';
import { modeOf } from '../../../renderer-core/log/select.ts';
import type { Context } from '../../../renderer-core/log/session.ts';
import { formatBytes, plural } from '../../../renderer-core/log/wording/format.ts';
import { Facts } from '../ui/parts.tsx';

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function Totals({ contexts }: { contexts: Context[] }) {
  const existing = contexts.filter(({ collected }) => !collected);
  const total = (read: (memory: EventOf<'memory'>) => number) =>
    formatBytes(sum(existing.map(({ memory }) => (memory ? read(memory) : 0))));
  // Each page, frame and worker has its own budget for copies.
  const protecting = new Set(existing.filter((context) => modeOf(context) === 'protect').map(({ realm }) => realm));
  const copyBudget = sum([...protecting].map(({ info }) => info?.copyBudget ?? 0));
  const released = sum(contexts.map((context) => context.released.textures));
  return (
    <Facts
      layout="figures"
      facts={{
        'In use (estimate)': total(({ memUsed }) => memUsed),
        'On the GPU': total(({ resident }) => resident),
        Textures: total(({ byKind }) => byKind.texture),
        Buffers: total(({ byKind }) => byKind.buffer),
        Renderbuffers: total(({ byKind }) => byKind.renderbuffer),
        'Drawing buffer': total(({ drawingBuffer }) => drawingBuffer),
        'Our copies': protecting.size > 0 && `${total(({ copies }) => copies)} of ${formatBytes(copyBudget)}`,
        'Released when idle': released > 0 && plural(released, 'texture'),
      }}
    />
  );
}
