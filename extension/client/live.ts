import { signal } from '@preact/signals';
import browser, { type Runtime } from 'webextension-polyfill';
import type { VitalsEvent } from '../../renderer-core/log/events.ts';
import { type HistoryStore, unpack } from '../history/store.ts';
import { type FromPanel, PANEL_PORT, type ToPanel } from '../messages.ts';
import { serial } from '../serial.ts';
import { ask } from './ask.ts';
import { Feed } from './feed.ts';

const RETRY_MS = 250;
/** Browsers stop a background that has heard nothing for 30 s. */
const KEEP_ALIVE_MS = 20_000;

/** The first event is missing if the session was deleted from history while its page was still open. */
function hasBeginning(events: VitalsEvent[]): boolean {
  return events.some(({ type, seq }) => type === 'realm' && seq === 1);
}

/** The inspected tab's current session, followed through navigations and restarts of the background. */
export class LiveSession {
  readonly feed = new Feed();
  readonly connected = signal(false);
  readonly storageProblem = signal<string | null>(null);
  readonly #tabId: number;
  readonly #history: HistoryStore;
  readonly #inTurn = serial();
  #port: Runtime.Port | undefined;
  /** False from connecting until history has been read for what was missed. */
  #caughtUp = false;

  constructor(tabId: number, history: HistoryStore) {
    this.#tabId = tabId;
    this.#history = history;
    this.#connect();
    setInterval(() => this.#post({ type: 'keepAlive' }), KEEP_ALIVE_MS);
    browser.devtools.network.onNavigated.addListener(() => this.#post({ type: 'attach', tabId }));
  }

  #post(message: FromPanel): void {
    this.#port?.postMessage(message);
  }

  #connect(): void {
    // The id is gone once the extension has been updated or removed.
    if (!browser.runtime?.id) return;
    const port = browser.runtime.connect({ name: PANEL_PORT });
    this.#port = port;
    port.onMessage.addListener((message) => this.#inTurn(() => this.#receive(message as ToPanel)));
    port.onDisconnect.addListener(() => {
      this.#port = undefined;
      this.#inTurn(async () => {
        this.#caughtUp = false;
      });
      setTimeout(() => this.#connect(), RETRY_MS);
    });
    this.#post({ type: 'attach', tabId: this.#tabId });
  }

  async #receive(message: ToPanel): Promise<void> {
    if (message.type === 'storage') this.storageProblem.value = message.problem;
    else if (message.type === 'session') {
      const { session, fresh } = message;
      this.connected.value = session !== null;
      const changed = session?.id !== this.feed.session?.id;
      if (changed) this.feed.start(session);
      if (session && !fresh && (changed || !this.#caughtUp)) await this.#catchUp(session.id);
      this.#caughtUp = true;
    } else if (this.#caughtUp && message.sessionId === this.feed.session?.id) {
      this.feed.add(unpack(message.json));
    }
  }

  async #catchUp(sessionId: string): Promise<void> {
    const stored = await this.#history.read(sessionId).catch(() => undefined);
    const events = stored?.log.events ?? [];
    this.feed.add(events);
    // What history lacks may still be in the page's own log.
    if (stored?.gap || this.storageProblem.value || !hasBeginning(events)) {
      ask({ type: 'command', tabId: this.#tabId, command: { name: 'replay' } }).catch(() => {});
    }
  }
}
