import { formatCount, plural } from '../../../renderer-core/log/wording/format.ts';
import { FaultNotices } from '../faults/fault-notices.tsx';
import { MODE_NAMES } from '../modes.ts';
import { useStore } from '../store.ts';
import { Notice, someOf } from '../ui/notice.tsx';
import { Button } from '../ui/parts.tsx';
import { formatDate, useLasting } from '../ui/time.ts';

function describeDropped(dropped: Map<string, number>): string {
  const total = [...dropped.values()].reduce((sum, count) => sum + count, 0);
  const reasons = [...dropped].map(([reason, count]) =>
    dropped.size > 1 ? `${reason} (${formatCount(count)})` : reason,
  );
  return `${plural(total, 'event')} dropped: ${someOf(reasons)}`;
}

function StaleMode() {
  const { client, sites } = useStore();
  const stale = sites.value.find((site) => site.stale);
  // A change made in this panel is stale too, for the moment until its reload.
  if (!useLasting(!!stale) || !stale) return null;
  return (
    <Notice tone="neutral" action={<Button onClick={() => client.reload()}>Reload page</Button>}>
      {stale.id} is now set to <b>{MODE_NAMES[stale.settings?.mode ?? 'off']}</b>. Until a reload, this tab stays in{' '}
      <b>{MODE_NAMES[stale.inForce ?? 'off']}</b>.
    </Notice>
  );
}

/** What the user must know whichever view is open. */
export function Notices() {
  const { client, message, opened, shown, show } = useStore();
  const dropped = shown.value?.session.dropped;
  const dismiss = () => {
    message.value = null;
  };
  return (
    <div class="notices">
      {message.value && (
        <Notice tone={message.value.tone} onDismiss={dismiss}>
          {message.value.text}
        </Notice>
      )}
      <FaultNotices />
      <StaleMode />
      {client.storageProblem.value && <Notice tone="bad">{client.storageProblem.value}</Notice>}
      {opened.value && (
        <Notice tone="neutral" action={<Button onClick={() => show(null)}>Back to live</Button>}>
          <b>Saved session</b> from {formatDate(opened.value.startedAt)}: {opened.value.url}
        </Notice>
      )}
      {dropped?.size ? <Notice tone="warning">This session is incomplete. {describeDropped(dropped)}</Notice> : null}
    </div>
  );
}
