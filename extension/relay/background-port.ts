import browser, { type Runtime } from 'webextension-polyfill';
import type { Faults } from '../../renderer-core/log/events.ts';
import { type Batch, type FromRelay, RELAY_PORT, type Session, type ToRelay } from '../messages.ts';
import { newSession } from '../session.ts';
import { Backups } from './backups.ts';
import { Outbox } from './outbox.ts';

const RETRY_MS = 250;
/** On the isolated world's window, where a frame's relay can read it and the page cannot. */
const TOP_SESSION = Symbol.for('gpu-vitals session');

type Holder = { [TOP_SESSION]?: Session };

function sessionOfTop(): Session | undefined {
  try {
    return (top as Holder | null)?.[TOP_SESSION];
  } catch {
    // The top frame is of another origin.
    return;
  }
}

/** The id is gone once the extension has been updated or removed. */
const isExtensionGone = (): boolean => !browser.runtime?.id;

/** A frame's port to the background. It reopens only with something to send, so an idle page lets it sleep. */
export class BackgroundPort {
  readonly outbox = new Outbox((batch) => {
    if (this.#port) this.post({ type: 'batch', batch });
    else this.#connect();
    this.#backUp([batch]);
  });
  session: Session | undefined;
  // `randomUUID` is missing from insecure pages.
  readonly #relayId = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  readonly #backups = new Backups(this.#relayId);
  /** For a frame that goes before the background has named its session. */
  readonly #likelySession = sessionOfTop() ?? newSession(this.#relayId, { url: location.href, origin });
  #port: Runtime.Port | undefined;
  #started = false;
  /** True from `show` until the background has answered it. */
  #shown = false;

  constructor(private readonly onFaults: (faults: Faults) => void) {
    if (top === window) (window as Holder)[TOP_SESSION] = this.#likelySession;
  }

  /** The document has loaded, or is back from the back/forward cache. That closes a port without `onDisconnect`. */
  show(): void {
    this.#started = this.#shown = true;
    this.outbox.flushOn = 'task';
    this.#port?.disconnect();
    this.#connect();
    this.#backUp(this.outbox.unconfirmed);
  }

  /** The document is going away. Its port may already be closed, so every event is backed up from now on. */
  leave(): void {
    this.outbox.flushOn = 'event';
    this.#backUp(this.outbox.unconfirmed);
  }

  /** Opens the port if it is closed. Its closing is how the background learns that this frame has gone. */
  stayInTouch(): void {
    if (!this.#port) this.#connect();
  }

  post(message: FromRelay): void {
    this.stayInTouch();
    try {
      this.#port?.postMessage(message);
    } catch {
      // The port has just closed. Its `onDisconnect` follows, and batches are sent again.
    }
  }

  /** Also runs while the background has not answered: a frame gets no `pagehide` if it crashes or its tab closes. */
  #backUp(batches: Batch[]): void {
    const { flushOn } = this.outbox;
    if (flushOn === 'receipt' || !this.#started || isExtensionGone()) return;
    this.#backups.keep(batches, this.session ?? this.#likelySession, flushOn === 'event');
  }

  #connect(): void {
    this.#port = undefined;
    if (!this.#started || isExtensionGone()) return;
    const port = browser.runtime.connect({ name: RELAY_PORT });
    this.#port = port;
    port.onMessage.addListener((message) => this.#receive(message as ToRelay));
    port.onDisconnect.addListener(() => {
      // Reading the error keeps it out of the page's console.
      void browser.runtime?.lastError;
      if (this.#port === port) this.#lostPort();
    });
    this.post({ type: 'hello', relayId: this.#relayId, session: this.session, shown: this.#shown });
    for (const batch of this.outbox.unconfirmed) this.post({ type: 'batch', batch });
  }

  #lostPort(): void {
    this.#port = undefined;
    if (this.outbox.flushOn === 'receipt') this.outbox.flushOn = 'task';
    this.#backUp(this.outbox.unconfirmed);
    if (this.outbox.unconfirmed.length > 0) this.outbox.flush();
    setTimeout(() => {
      if (!this.#port && (this.#shown || this.outbox.unconfirmed.length > 0)) this.#connect();
    }, RETRY_MS);
  }

  #receive(message: ToRelay): void {
    if (message.type === 'received') {
      this.#backups.release(message.number);
      this.outbox.received(message.number);
    } else {
      this.session = message.session;
      this.#shown = false;
      if (this.outbox.flushOn === 'task') this.outbox.flushOn = 'receipt';
      if (message.faults) this.onFaults(message.faults);
    }
  }
}
