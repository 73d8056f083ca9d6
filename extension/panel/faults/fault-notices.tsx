import { unmonitoredOf } from '../../../renderer-core/log/select.ts';
import type { Realm } from '../../../renderer-core/log/session.ts';
import { describeFaults } from '../../../renderer-core/log/wording/faults.ts';
import { formatCount, formatDuration } from '../../../renderer-core/log/wording/format.ts';
import { contextName } from '../context-names.ts';
import type { Run } from '../run.ts';
import { useStore } from '../store.ts';
import { ClosableNotice, Notice, someOf } from '../ui/notice.tsx';
import { Button } from '../ui/parts.tsx';
import { Subject } from '../ui/place.ts';
import { useNow } from '../ui/time.ts';
import { hasEnded } from './armed.ts';
import type { LossProgress } from './losses.ts';

/** A single loss that is shorter than this is over before a notice could be read. */
const LONG_OUTAGE_MS = 2000;

const namesOf = (realms: Realm[]) =>
  someOf(realms.map(({ info }) => `the ${info?.kind ?? 'frame'} ${info?.url ?? ''}`));

function Progress({ round, rounds, outageMs, roundStartedAt }: LossProgress) {
  const { command, losses } = useStore();
  const now = Math.max(useNow(true) ?? 0, roundStartedAt);
  const long = outageMs === null || outageMs >= LONG_OUTAGE_MS;
  if (rounds === 1 && !long) return null;
  const left = Math.ceil((roundStartedAt + (outageMs ?? 0) - now) / 1000) * 1000;
  const outage = left > 0 ? `the outage ends in ${formatDuration(left)}` : 'waiting for the verdict';
  const action = (
    <Button onClick={() => command(losses.stop)}>{round < rounds ? 'Stop repeating' : 'End the outage'}</Button>
  );
  return (
    <Notice tone="warning" action={action}>
      <b>Simulated loss{rounds > 1 && ` ${formatCount(round)} of ${formatCount(rounds)}`}</b>
      {long && `: ${outageMs === null ? 'the context will not be restored' : outage}`}.
    </Notice>
  );
}

/** Once closed, it comes back for another load or another late start. */
function CameLate({ run, realms }: { run: Run; realms: Realm[] }) {
  const { client, command } = useStore();
  const frames = realms.filter((realm) => realm.info?.kind === 'frame' && !hasEnded(realm));
  const reload = () =>
    command(() => Promise.all(frames.map(({ id, firstFaults }) => client.reloadFrame(id, firstFaults?.armed ?? {}))));
  const action = frames.length > 0 && (
    <Button onClick={reload}>Reload {frames.length > 1 ? 'those frames' : 'that frame'} with the faults</Button>
  );
  return (
    <Subject.Provider value={run}>
      <ClosableNotice name={`late ${realms.map(({ id }) => id)}`} tone="warning" action={action}>
        <b>Start-up not tested:</b> the faults came too late for {namesOf(realms)}.
        {realms.some(({ info }) => info?.kind === 'worker') && ' Arm and reload again, or turn on Wrap workers.'}
      </ClosableNotice>
    </Subject.Provider>
  );
}

/** Whatever the user has done to the page that still has an effect. */
export function FaultNotices() {
  const { client, live, armed, onWeakerGpu, losses, command, setFaults } = useStore();
  const { faults, stillToFire, missed, late } = armed.value;
  const phrases = describeFaults(faults);
  const outOfReach = [
    ...(live.value ? unmonitoredOf(live.value.session) : []).map(({ label }) => `the worker of ${label}`),
    ...client.framesNotEnabled.value.map((site) => `frames from ${site}`),
  ];
  const weakened = onWeakerGpu.value;
  const switchBack = () =>
    command(() => Promise.all(weakened.map(({ id }) => client.simulateGpuSwitch({ contextId: id }))));
  return (
    <>
      {losses.progress.value && <Progress {...losses.progress.value} />}
      {phrases.length > 0 && (
        <Notice
          tone="warning"
          action={
            <>
              {missed.length > 0 && <Button onClick={() => setFaults(() => faults)}>Arm there too</Button>}
              <Button onClick={() => setFaults(() => ({}))}>Disarm</Button>
            </>
          }
        >
          <b>Faults armed:</b> {phrases.join('; ')}.
          {stillToFire.length > 0 && ` The loss has fired, except in ${namesOf(stillToFire)}.`}
          {missed.length > 0 && ` Not armed in ${namesOf(missed)}, which started without them.`}
          {outOfReach.length > 0 && ` They do not reach ${someOf(outOfReach)}, which GPU Vitals is not in.`}
        </Notice>
      )}
      {live.value && late.length > 0 && <CameLate run={live.value} realms={late} />}
      {weakened.length > 0 && (
        <Notice tone="warning" action={<Button onClick={switchBack}>Switch back</Button>}>
          <b>Still on the weaker GPU:</b> {someOf(weakened.map(contextName))}. It takes another loss to leave it.
        </Notice>
      )}
    </>
  );
}
