import { useEffect, useState } from 'preact/hooks';
import { createRun, type Run } from '../run.ts';
import { useStore } from '../store.ts';
import { usePlace } from '../ui/place.ts';

const MAX_CHOICES = 30;

/** Another stored session to set beside `run`. Until the user chooses, it is the previous load of the same page. */
export function useOtherRun(run: Run) {
  const { client } = useStore();
  const [choice, choose] = usePlace<string | undefined>('compared with', undefined);
  const [loaded, setLoaded] = useState<Run>();
  const choices = client.history.value.sessions
    .filter(({ id, url }) => id !== run.id && url === run.url)
    .slice(0, MAX_CHOICES);
  const wanted = choices.find(({ id, startedAt }) =>
    choice === undefined ? startedAt < run.startedAt : id === choice,
  );

  useEffect(() => {
    if (!wanted) return;
    let current = true;
    client.openSession(wanted.id).then(
      (log) => current && setLoaded(createRun(wanted, log.events)),
      // It has just been deleted or evicted, and will leave the list too.
      () => current && setLoaded(undefined),
    );
    return () => {
      current = false;
    };
  }, [client, wanted?.id, wanted?.events]);

  return { choices, chosenId: wanted?.id ?? '', choose, other: wanted?.id === loaded?.id ? loaded : undefined };
}
