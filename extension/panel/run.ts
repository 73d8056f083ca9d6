import { computed, signal } from '@preact/signals';
import type { VitalsEvent } from '../../renderer-core/log/events.ts';
import { applyEvent } from '../../renderer-core/log/reducer.ts';
import { contextsOf, cyclesOf, findingsOf, programsOf, type ReportedIncident } from '../../renderer-core/log/select.ts';
import { type Context, type Cycle, createSession, type Session } from '../../renderer-core/log/session.ts';
import type { SessionInfo } from '../panel-client.ts';
import { createContextNumbering } from './context-names.ts';
import type { Moment } from './memory/moments.ts';

const REFRESH_MS = 100;

export type Run = ReturnType<typeof createRun>;

/** A session as the views read it, whether live, stored or imported. Its lists are worked out only when shown. */
export function createRun(
  { id, url, startedAt }: Pick<SessionInfo, 'id' | 'url' | 'startedAt'>,
  stored: VitalsEvent[] = [],
) {
  const session = createSession();
  const number = createContextNumbering();
  function take(event: VitalsEvent) {
    applyEvent(session, event);
    if (event.type !== 'contextCreated' && event.type !== 'contextConfigured') return;
    const context = session.realms.get(event.realm)?.contexts.get(event.contextId);
    if (context) number(context);
  }
  stored.forEach(take);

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
    /** What the user picked in the timeline. With null, it follows the cycle that matters most. */
    selection: signal<Cycle | Context | null>(null),
    /** What the user picked among the out-of-memory events. */
    incident: signal<ReportedIncident | null>(null),
    /** The moment that the memory tables show, and the one that they compare it with. */
    memoryAt: signal<Moment | null>(null),
    memorySince: signal<Moment | null>(null),
    contexts: derive(contextsOf),
    cycles: derive(cyclesOf),
    findings: derive(findingsOf),
    programs: derive(programsOf),
    add(events: VitalsEvent[]) {
      events.forEach(take);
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
