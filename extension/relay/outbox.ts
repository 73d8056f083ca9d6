import { BATCH_SIZE, DROP_REASONS, MAX_EVENT_SIZE, MAX_UNSENT_SIZE, rateLimiter } from '../limits.ts';
import type { Batch } from '../messages.ts';

const DROP_REPORT_MS = 1000;

/**
 * Batches a frame's events and keeps each batch until the background has it. An event is sent at the end of its task,
 * so a tab that dies loses little. While a receipt is awaited, events gather instead, so batches grow with the load.
 */
export class Outbox {
  readonly #send: (batch: Batch) => void;
  readonly #admits = rateLimiter();
  readonly #unconfirmed = new Map<Batch, number>();
  #open: Batch = { number: 1, events: [], dropped: {} };
  #openSize = 0;
  #unsentSize = 0;
  #flushQueued = false;
  #dropTimer: ReturnType<typeof setTimeout> | undefined;
  /**
   * When the open batch is sent.
   * - `task`: after each task, until the background answers.
   * - `receipt`: once the background has confirmed the batch before.
   * - `event`: at once, because the page is going away.
   */
  flushOn: 'task' | 'receipt' | 'event' = 'task';

  constructor(send: (batch: Batch) => void) {
    this.#send = send;
  }

  get unconfirmed(): Batch[] {
    return [...this.#unconfirmed.keys()];
  }

  /** A `held` event causes no sending. It goes with the next event that does. */
  add(event: string, held = false): void {
    if (event.length > MAX_EVENT_SIZE) this.#drop(DROP_REASONS.size);
    else if (this.#unsentSize > MAX_UNSENT_SIZE || !this.#admits(event)) this.#drop(DROP_REASONS.rate);
    else {
      this.#open.events.push(event);
      this.#openSize += event.length;
      this.#unsentSize += event.length;
      if (this.#openSize >= BATCH_SIZE || (this.flushOn === 'event' && !held)) this.flush();
      else if (!held) this.#queueFlush();
    }
  }

  received(number: number): void {
    for (const [batch, size] of this.#unconfirmed) {
      if (batch.number > number) return;
      this.#unconfirmed.delete(batch);
      this.#unsentSize -= size;
    }
    if (this.#open.events.length > 0) this.flush();
  }

  flush(): void {
    const batch = this.#open;
    if (batch.events.length === 0 && Object.keys(batch.dropped).length === 0) return;
    this.#unconfirmed.set(batch, this.#openSize);
    this.#open = { number: batch.number + 1, events: [], dropped: {} };
    this.#openSize = 0;
    this.#send(batch);
  }

  #queueFlush(): void {
    if (this.#flushQueued) return;
    this.#flushQueued = true;
    queueMicrotask(() => {
      this.#flushQueued = false;
      if (this.#unconfirmed.size === 0 || this.flushOn === 'task') this.flush();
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
