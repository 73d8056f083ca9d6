import { plural } from '../../../renderer-core/log/wording/format.ts';
import type { SessionInfo } from '../../panel-client.ts';
import { useStore } from '../store.ts';
import { Button } from './parts.tsx';

/** A way back to the latest matching session if it lost a context, for the user who has just reloaded or crashed. */
export function PreviousLoad({ matches }: { matches(session: SessionInfo): boolean }) {
  const { client, openSession } = useStore();
  const previous = client.history.value.sessions.find((session) => !session.imported && matches(session));
  if (!previous?.losses) return null;
  return (
    <Button kind="link" onClick={() => openSession(previous.id)}>
      Open the previous load, which had {plural(previous.losses, 'loss', 'losses')}
    </Button>
  );
}
