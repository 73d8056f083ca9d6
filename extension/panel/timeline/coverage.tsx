import { realmsOf, unmonitoredOf } from '../../../renderer-core/log/select.ts';
import { plural } from '../../../renderer-core/log/wording/format.ts';
import type { Run } from '../run.ts';
import { useStore } from '../store.ts';
import { ClosableNotice, someOf } from '../ui/notice.tsx';
import { Button } from '../ui/parts.tsx';
import { SourceLink } from '../ui/stack.tsx';

/** What the timeline cannot show and why, and whose settings are in force. */
export function Coverage({ run: { session } }: { run: Run }) {
  const { client, inControl, attempt, setWrapWorkers } = useStore();
  const settings = inControl.value ? client.site.value?.settings : null;
  const otherSites = client.framesNotEnabled.value;
  const ownLayer = realmsOf(session).find(({ info }) => info?.installedBy === 'page')?.info;
  const workerCanvases = unmonitoredOf(session).filter(({ kind }) => kind === 'workerCanvas');
  const failure = session.creationFailures.at(-1);
  return (
    <div class="notices">
      {ownLayer && (
        <ClosableNotice name="own layer" tone="neutral">
          {ownLayer.kind === 'page' ? 'This page' : `The ${ownLayer.kind} ${ownLayer.url}`} ships its own GPU Vitals
          layer, so its own settings apply: <b>{ownLayer.mode}</b> mode.
        </ClosableNotice>
      )}
      {settings && otherSites.length > 0 && (
        <ClosableNotice
          name="other sites"
          tone="neutral"
          action={otherSites.map((site) => (
            <Button key={site} onClick={() => attempt(() => client.enable(site, settings))}>
              Enable {site}
            </Button>
          ))}
        >
          Frames from {plural(otherSites.length, 'other site')} are not monitored.
        </ClosableNotice>
      )}
      {workerCanvases.length > 0 && (
        <ClosableNotice
          name="worker canvases"
          tone="warning"
          action={
            settings?.wrapWorkers === false && (
              <Button onClick={() => setWrapWorkers(true, client.site.value?.id)}>Wrap workers and reload</Button>
            )
          }
        >
          Unmonitored, as a worker draws to it: {someOf(workerCanvases.map(({ label }) => label))}. Import{' '}
          <code>gpu-vitals/worker</code> first in that worker, or turn on Wrap workers.
        </ClosableNotice>
      )}
      {failure && (
        <ClosableNotice name="failed contexts" tone="warning">
          <code>getContext</code> failed {plural(session.creationFailures.length, 'time')}: {failure.message}{' '}
          <SourceLink stack={failure.stack} />
        </ClosableNotice>
      )}
    </div>
  );
}
