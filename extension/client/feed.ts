import type { VitalsEvent } from '../../renderer-core/log/events.ts';
import type { Session } from '../messages.ts';
import type { LiveListener } from '../panel-client.ts';

/** Returns a filter that passes each event the first time it sees it. */
export function withoutRepeats(): (event: VitalsEvent) => boolean {
  const seen = new Map<string, Set<number>>();
  return ({ realm, seq }) => {
    const numbers = seen.get(realm) ?? new Set();
    if (numbers.has(seq)) return false;
    seen.set(realm, numbers.add(seq));
    return true;
  };
}

/** Joins what history holds, what arrives live and what the page replays into one stream without repeats. */
export class Feed {
  readonly #listeners = new Set<LiveListener>();
  #session: Session | null = null;
  #events: VitalsEvent[] = [];
  #isNew = withoutRepeats();

  get session(): Session | null {
    return this.#session;
  }

  watch(listener: LiveListener): () => void {
    this.#listeners.add(listener);
    listener.reset(this.#session);
    if (this.#events.length > 0) listener.events([...this.#events]);
    return () => this.#listeners.delete(listener);
  }

  start(session: Session | null): void {
    this.#session = session;
    this.#events = [];
    this.#isNew = withoutRepeats();
    for (const listener of this.#listeners) listener.reset(session);
  }

  add(events: VitalsEvent[]): void {
    const added = events.filter(this.#isNew);
    if (added.length === 0) return;
    for (const event of added) this.#events.push(event);
    for (const listener of this.#listeners) listener.events(added);
  }
}
