import type { ComponentChildren } from 'preact';
import { realmsOf, unmonitoredOf } from '../../../renderer-core/log/select.ts';
import type { Tone } from '../../../renderer-core/log/wording/cycles.ts';
import { describeFaults } from '../../../renderer-core/log/wording/faults.ts';
import { formatCount, plural } from '../../../renderer-core/log/wording/format.ts';
import type { Run } from '../run.ts';
import { useStore } from '../store.ts';
import { Icon } from '../ui/icons.tsx';
import { Button, ToolButton } from '../ui/parts.tsx';
import { formatDate } from '../ui/time.ts';

const MAX_NAMED = 3;

function Notice({ tone, action, children }: { tone: Tone; action?: ComponentChildren; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon name={tone} />
      <p>{children}</p>
      {action}
    </div>
  );
}

function someOf(names: string[]): string {
  const rest = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(', ') + (rest > 0 ? ` and ${formatCount(rest)} more` : '');
}

/** What limits how much of this session can be seen, or whose settings it ran with. */
function SessionNotices({ run: { session } }: { run: Run }) {
  const { client, inControl, setWrapWorkers } = useStore();
  const ownLayer = realmsOf(session).find(({ info }) => info?.installedBy === 'page')?.info;
  const workerCanvases = unmonitoredOf(session).filter(({ kind }) => kind === 'workerCanvas');
  const canWrap = inControl.value && client.site.value?.settings?.wrapWorkers === false;
  const dropped = [...session.dropped];
  const failure = session.creationFailures.at(-1);
  return (
    <>
      {ownLayer && (
        <Notice tone="neutral">
          This {ownLayer.kind} ships its own GPU Vitals layer, so its own settings apply: <b>{ownLayer.mode}</b> mode.
        </Notice>
      )}
      {workerCanvases.length > 0 && (
        <Notice
          tone="warning"
          action={canWrap && <Button onClick={() => setWrapWorkers(true)}>Wrap workers and reload</Button>}
        >
          Unmonitored, as a worker draws to it: {someOf(workerCanvases.map(({ label }) => label))}. Import{' '}
          <code>gpu-vitals/worker</code> first in that worker, or turn on Wrap workers.
        </Notice>
      )}
      {failure && (
        <Notice tone="warning">
          <code>getContext</code> failed {plural(session.creationFailures.length, 'time')}: {failure.message}
        </Notice>
      )}
      {dropped.length > 0 && (
        <Notice tone="warning">
          This session is incomplete.{' '}
          {plural(
            dropped.reduce((total, [, count]) => total + count, 0),
            'event',
          )}{' '}
          dropped:{' '}
          {someOf(
            dropped.map(([reason, count]) => (dropped.length > 1 ? `${reason} (${formatCount(count)})` : reason)),
          )}
        </Notice>
      )}
    </>
  );
}

function LiveNotices() {
  const { client, live, attempt } = useStore();
  const settings = client.site.value?.settings;
  if (!settings) return null;
  const frames = client.framesNotEnabled.value;
  return (
    <>
      {live.value && !client.connected.value && (
        <Notice tone="warning" action={<Button onClick={() => client.reload()}>Reload page</Button>}>
          The page is not connected, so this is its last known state.
        </Notice>
      )}
      {frames.length > 0 && (
        <Notice
          tone="neutral"
          action={frames.map((site) => (
            <Button key={site} onClick={() => attempt(() => client.enable(site, settings))}>
              Enable {site}
            </Button>
          ))}
        >
          Frames from {plural(frames.length, 'other site')} are not monitored.
        </Notice>
      )}
    </>
  );
}

export function Notices() {
  const { client, message, armed, opened, shown, setFaults, showLive } = useStore();
  const faults = describeFaults(armed.value);
  const dismiss = () => {
    message.value = null;
  };
  return (
    <div class="notices">
      {message.value && (
        <Notice
          tone={message.value.tone === 'error' ? 'bad' : 'good'}
          action={<ToolButton icon="close" label="Dismiss" onClick={dismiss} />}
        >
          {message.value.text}
        </Notice>
      )}
      {faults.length > 0 && (
        <Notice tone="warning" action={<Button onClick={() => setFaults({})}>Disarm</Button>}>
          <b>Faults armed:</b> {faults.join('; ')}.
        </Notice>
      )}
      {client.storageProblem.value && (
        <Notice tone="bad">
          <b>History is not being saved.</b> {client.storageProblem.value}
        </Notice>
      )}
      {opened.value ? (
        <Notice tone="neutral" action={<Button onClick={showLive}>Back to live</Button>}>
          <b>Saved session</b> from {formatDate(opened.value.startedAt)}: {opened.value.url}
        </Notice>
      ) : (
        <LiveNotices />
      )}
      {shown.value && <SessionNotices run={shown.value} />}
    </div>
  );
}
