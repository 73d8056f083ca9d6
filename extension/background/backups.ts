import browser, { type Runtime } from 'webextension-polyfill';
import { rateLimiter } from '../limits.ts';
import { BACKUP_PREFIX, type Backup, type FromRelay } from '../messages.ts';
import { serial } from '../serial.ts';
import { packBatch } from './intake.ts';
import { history } from './tab.ts';

/** Gives the relays that woke the background time to connect. Until they do, their backups look abandoned. */
const WAKING_MS = 1000;

/** Moves the batches that relays have backed up in `storage.local`, and never delivered, into history. */
export class BackupCollector {
  readonly #announce: (sessionId: string, json: string) => void;
  readonly #inTurn = serial();
  readonly #relayIds = new Map<Runtime.Port, string>();
  readonly #limiters = new Map<string, (event: string) => boolean>();
  #queued = false;

  constructor(announce: (sessionId: string, json: string) => void) {
    this.#announce = announce;
    this.#inTurn(() => new Promise((resolve) => setTimeout(resolve, WAKING_MS)));
    browser.storage.local.onChanged.addListener((changes) => {
      if (
        Object.entries(changes).some(([key, { newValue }]) => newValue && this.#isAbandoned(key, newValue as Backup))
      ) {
        this.#collectSoon();
      }
    });
    // The browser may have quit, or stopped the background, before the last ones were collected.
    this.#collectSoon();
  }

  /** Leaves a relay's backups alone until its port is `drained`. The port has whole batches; a backup may be cut. */
  async skipUntil(port: Runtime.Port, drained: Promise<unknown>): Promise<void> {
    port.onMessage.addListener((received) => {
      const message = received as FromRelay;
      if (message.type === 'hello') this.#relayIds.set(port, message.relayId);
    });
    await drained;
    this.#relayIds.delete(port);
    this.#collectSoon();
  }

  #isAbandoned(key: string, entry: Backup): boolean {
    return key.startsWith(BACKUP_PREFIX) && ![...this.#relayIds.values()].includes(entry.relayId);
  }

  #collectSoon(): void {
    if (this.#queued) return;
    this.#queued = true;
    this.#inTurn(() => {
      this.#queued = false;
      return this.#collect();
    });
  }

  async #collect(): Promise<void> {
    const stored = (await browser.storage.local.get(null)) as Record<string, Backup>;
    const keys = Object.keys(stored).filter((key) => this.#isAbandoned(key, stored[key]));
    if (keys.length === 0) return;
    try {
      await this.#store(keys.map((key) => stored[key]).sort((a, b) => a.batch.number - b.batch.number));
    } finally {
      // Remove them even if history failed, since the settings share this storage's quota.
      await browser.storage.local.remove(keys);
    }
  }

  async #store(entries: Backup[]): Promise<void> {
    const progress = await history.progressByRelay();
    for (const { relayId, batch, session: guessed } of entries) {
      // History knows best: a relay that closed before the background answered had to guess its session.
      const { session, lastBatch } = progress.get(relayId) ?? { session: guessed, lastBatch: 0 };
      if (batch.number <= lastBatch) continue;
      const admits = this.#limiters.get(session.site) ?? rateLimiter();
      this.#limiters.set(session.site, admits);
      const packed = packBatch(relayId, batch, admits);
      await history.append(session, relayId, batch.number, packed);
      this.#announce(session.id, packed.json);
    }
  }
}
