import type { Activity } from '../../../renderer-core/log/events.ts';
import { formatBytes, formatDuration } from '../../../renderer-core/log/wording/format.ts';
import { ShortList } from './parts.tsx';
import { SourceLink } from './stack.tsx';

/** What led up to `time`, the nearest first. */
export function Activities({ activities, time }: { activities: Activity[]; time: number }) {
  return (
    <ShortList items={activities.toSorted((a, b) => a.time - b.time).reverse()}>
      {(activity) => (
        <div class="activity">
          <span class="muted">−{formatDuration(Math.max(time - activity.time, 0))}</span>
          <span>
            {activity.kind === 'allocation' && 'Allocation: '}
            {activity.detail}
            {activity.bytes ? `, ${formatBytes(activity.bytes)}` : ''} <SourceLink stack={activity.stack} />
          </span>
        </div>
      )}
    </ShortList>
  );
}

export function Evidence({ lines }: { lines: string[] }) {
  return (
    <div class="bulleted">
      <ShortList items={lines}>{(line) => line}</ShortList>
    </div>
  );
}
