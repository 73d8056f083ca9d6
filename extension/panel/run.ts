import { computed, signal } from '@preact/signals';
import type { VitalsEvent } from '../../renderer-core/log/events.ts';
import { applyEvent } from '../../renderer-core/log/reducer.ts';
import { contextsOf, cyclesOf, findingsOf, programsOf } from '../../renderer-core/log/select.ts';
import { createSession, type Session } from '../../renderer-core/log/session.ts';
import type { SessionInfo } from '../panel-client.ts';

const REFRESH_MS = 100;

export type Run = ReturnType<typeof createRun>;

/** A session as the views read it, whether live, stored or imported. Its lists are worked out only when shown. */
export function createRun(
  { id, url, startedAt }: Pick<SessionInfo, 'id' | 'url' | 'startedAt'>,
  stored: VitalsEvent[] = [],
) {
  const session = createSession();
  for (const event of stored) applyEvent(session, event);

  /** The reducer changes the session in place; this tells the views, at most once in `REFRESH_MS`. */
  const revision = signal(0);
  let refreshDue = false;
  const derive = <T>(select: (session: Session) => T) =>
    computed(() => {
      revision.value;
      return select(session);
    });

  return {
    id,
    url,
    startedAt,
    session,
    revision,
    contexts: derive(contextsOf),
    cycles: derive(cyclesOf),
    findings: derive(findingsOf),
    programs: derive(programsOf),
    add(events: VitalsEvent[]) {
      for (const event of events) applyEvent(session, event);
      if (refreshDue) return;
      refreshDue = true;
      setTimeout(() => {
        refreshDue = false;
        revision.value++;
      }, REFRESH_MS);
    },
  };
}

/** The stretch of time to draw: up to `now` for a live run, else up to its last event. */
export function spanOf({ session, startedAt }: Run, now = 0): { start: number; end: number } {
  const start = Math.min(startedAt, session.firstTime);
  const end = Math.max(session.lastTime, now, start + 1000);
  // A margin, so that the last event is not drawn on the edge.
  return { start, end: end + (end - start) * 0.03 };
}
