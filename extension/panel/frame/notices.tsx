import { describeFaults } from '../../../renderer-core/log/wording/faults.ts';
import { formatCount, plural } from '../../../renderer-core/log/wording/format.ts';
import { useStore } from '../store.ts';
import { Notice, someOf } from '../ui/notice.tsx';
import { Button } from '../ui/parts.tsx';
import { formatDate } from '../ui/time.ts';

function describeDropped(dropped: Map<string, number>): string {
  const total = [...dropped.values()].reduce((sum, count) => sum + count, 0);
  const reasons = [...dropped].map(([reason, count]) =>
    dropped.size > 1 ? `${reason} (${formatCount(count)})` : reason,
  );
  return `${plural(total, 'event')} dropped: ${someOf(reasons)}`;
}

/** What the user must know whichever view is open. */
export function Notices() {
  const { client, message, armed, opened, shown, setFaults, showLive } = useStore();
  const faults = describeFaults(armed.value);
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
      {faults.length > 0 && (
        <Notice tone="warning" action={<Button onClick={() => setFaults({})}>Disarm</Button>}>
          <b>Faults armed:</b> {faults.join('; ')}.
        </Notice>
      )}
      {client.storageProblem.value && <Notice tone="bad">{client.storageProblem.value}</Notice>}
      {opened.value && (
        <Notice tone="neutral" action={<Button onClick={showLive}>Back to live</Button>}>
          <b>Saved session</b> from {formatDate(opened.value.startedAt)}: {opened.value.url}
        </Notice>
      )}
      {dropped?.size ? <Notice tone="warning">This session is incomplete. {describeDropped(dropped)}</Notice> : null}
    </div>
  );
}
