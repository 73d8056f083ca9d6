import browser, { type Runtime } from 'webextension-polyfill';
import { rateLimiter } from '../limits.ts';
import { type FromRelay, PARKED_PREFIX, type Parked } from '../messages.ts';
import { serial } from '../serial.ts';
import { packBatch } from './intake.ts';
import { history } from './tab.ts';

/** The ports that woke the background come first, or a frame that is still there would be taken for gone. */
const WAKING_MS = 1000;

/** Moves the batches that relays have parked in `storage.local` into history. */
export class ParkedBatches {
  readonly #announce: (sessionId: string, json: string) => void;
  readonly #inTurn = serial();
  readonly #relayIds = new Map<Runtime.Port, string>();
  readonly #limiters = new Map<string, (event: string) => boolean>();
  #queued = false;

  constructor(announce: (sessionId: string, json: string) => void) {
    this.#announce = announce;
    this.#inTurn(() => new Promise((resolve) => setTimeout(resolve, WAKING_MS)));
    browser.storage.local.onChanged.addListener((changes) => {
      if (Object.entries(changes).some(([key, { newValue }]) => newValue && this.#isDue(key, newValue as Parked))) {
        this.#collectSoon();
      }
    });
    // The browser may have quit, or stopped the background, before the last ones were collected.
    this.#collectSoon();
  }

  /** Leaves a relay's parked batches alone until its port is `drained`: the port has them whole, parking may not. */
  async waitFor(port: Runtime.Port, drained: Promise<unknown>): Promise<void> {
    port.onMessage.addListener((received) => {
      const message = received as FromRelay;
      if (message.type === 'hello') this.#relayIds.set(port, message.relayId);
    });
    await drained;
    this.#relayIds.delete(port);
    this.#collectSoon();
  }

  #isDue(key: string, entry: Parked): boolean {
    return key.startsWith(PARKED_PREFIX) && ![...this.#relayIds.values()].includes(entry.relayId);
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
    const stored = (await browser.storage.local.get(null)) as Record<string, Parked>;
    const keys = Object.keys(stored).filter((key) => this.#isDue(key, stored[key]));
    if (keys.length === 0) return;
    try {
      await this.#store(keys.map((key) => stored[key]).sort((a, b) => a.batch.number - b.batch.number));
    } finally {
      // Even if history is failing: the settings need this room too.
      await browser.storage.local.remove(keys);
    }
  }

  async #store(entries: Parked[]): Promise<void> {
    const sources = await history.sources();
    for (const { relayId, batch, session: named } of entries) {
      // A relay that went before it was welcomed could only guess its session.
      const { session, lastBatch } = sources.get(relayId) ?? { session: named, lastBatch: 0 };
      if (batch.number <= lastBatch) continue;
      const admits = this.#limiters.get(session.site) ?? rateLimiter();
      this.#limiters.set(session.site, admits);
      const packed = packBatch(relayId, batch, admits);
      await history.append(session, relayId, batch.number, packed);
      this.#announce(session.id, packed.json);
    }
  }
}
