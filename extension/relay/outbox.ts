import { BATCH_SIZE, DROP_REASONS, MAX_EVENT_SIZE, MAX_UNSENT_SIZE, rateLimiter } from '../limits.ts';
import type { Batch } from '../messages.ts';

const DROP_REPORT_MS = 1000;

/**
 * Batches a frame's events and keeps each batch until the background has it. An event leaves at the end of its task
 * unless a receipt is on its way, so batches grow with load and a tab that dies has lost as little as can be.
 */
export class Outbox {
  readonly #send: (batch: Batch) => void;
  readonly #admits = rateLimiter();
  readonly #underWay = new Map<Batch, number>();
  #open: Batch = { number: 1, events: [], dropped: {} };
  #openSize = 0;
  #unsentSize = 0;
  #flushQueued = false;
  #dropTimer: ReturnType<typeof setTimeout> | undefined;
  /** What ends a batch: each task until the background answers, then its receipts, and each event as the page goes. */
  pace: 'task' | 'receipt' | 'event' = 'task';

  constructor(send: (batch: Batch) => void) {
    this.#send = send;
  }

  get underWay(): Batch[] {
    return [...this.#underWay.keys()];
  }

  /** A held event waits for the next one that is not. */
  add(event: string, held = false): void {
    if (event.length > MAX_EVENT_SIZE) this.#drop(DROP_REASONS.size);
    else if (this.#unsentSize > MAX_UNSENT_SIZE || !this.#admits(event)) this.#drop(DROP_REASONS.rate);
    else {
      this.#open.events.push(event);
      this.#openSize += event.length;
      this.#unsentSize += event.length;
      if (this.#openSize >= BATCH_SIZE || (this.pace === 'event' && !held)) this.flush();
      else if (!held) this.#queueFlush();
    }
  }

  received(number: number): void {
    for (const [batch, size] of this.#underWay) {
      if (batch.number > number) return;
      this.#underWay.delete(batch);
      this.#unsentSize -= size;
    }
    if (this.#open.events.length > 0) this.flush();
  }

  flush(): void {
    const batch = this.#open;
    if (batch.events.length === 0 && Object.keys(batch.dropped).length === 0) return;
    this.#underWay.set(batch, this.#openSize);
    this.#open = { number: batch.number + 1, events: [], dropped: {} };
    this.#openSize = 0;
    this.#send(batch);
  }

  #queueFlush(): void {
    if (this.#flushQueued) return;
    this.#flushQueued = true;
    queueMicrotask(() => {
      this.#flushQueued = false;
      if (this.#underWay.size === 0 || this.pace === 'task') this.flush();
    });
  }

  #drop(reason: string): void {
    this.#open.dropped[reason] = (this.#open.dropped[reason] ?? 0) + 1;
    this.#dropTimer ??= setTimeout(() => {
      this.#dropTimer = undefined;
      this.flush();
    }, DROP_REPORT_MS);
  }
}
