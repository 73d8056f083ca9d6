import type { Context } from '../../../renderer-core/log/session.ts';
import { formatBytes } from '../../../renderer-core/log/wording/format.ts';
import { describeHoldings } from '../../../renderer-core/log/wording/memory.ts';
import { useStore } from '../store.ts';
import { Button, Section } from '../ui/parts.tsx';
import { SourceLink } from '../ui/stack.tsx';
import { HolderName } from './holder-tree.tsx';
import { type Mishap, momentOf, sitesAt } from './moments.ts';
import { useHolders } from './use-holders.ts';

const MAX_LISTED = 3;

/** The largest holders at a loss or an out-of-memory event. */
export function HeldThen({ context, event }: { context: Context; event: Mishap }) {
  const { shown, revealMoment } = useStore();
  const moment = momentOf(event);
  const holders = useHolders(sitesAt([context], moment));
  if (holders.length === 0) return null;
  return (
    <Section title="What held memory">
      {holders.slice(0, MAX_LISTED).map((holder) => (
        <div key={holder.key} class="activity">
          <span>{formatBytes(holder.bytes)}</span>
          <span>
            <HolderName holder={holder} /> <SourceLink stack={holder.frame && [holder.frame]} />
            <span class="note muted">{describeHoldings(holder)}</span>
          </span>
        </div>
      ))}
      {shown.value?.contexts.value.includes(context) && (
        <Button kind="link" onClick={() => revealMoment(moment)}>
          Show by caller
        </Button>
      )}
    </Section>
  );
}
