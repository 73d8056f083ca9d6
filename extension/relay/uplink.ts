import browser, { type Runtime } from 'webextension-polyfill';
import { type Batch, type FromRelay, RELAY_PORT, type Session, type ToRelay } from '../messages.ts';
import { newSession } from '../session.ts';
import { Outbox } from './outbox.ts';
import { Parking } from './parking.ts';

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
const isOrphaned = (): boolean => !browser.runtime?.id;

/** A frame's port to the background. It reopens only with something to send, so an idle page wakes nobody. */
export class Uplink {
  readonly outbox = new Outbox((batch) => {
    if (this.#port) this.post({ type: 'batch', batch });
    else this.#connect();
    this.#park([batch]);
  });
  session: Session | undefined;
  // `randomUUID` is missing from insecure pages.
  readonly #relayId = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  readonly #parking = new Parking(this.#relayId);
  /** For a frame that goes before the background has named its session. */
  readonly #likelySession = sessionOfTop() ?? newSession(this.#relayId, { url: location.href, origin });
  #port: Runtime.Port | undefined;
  #started = false;
  #shown = false;

  constructor() {
    if (top === window) (window as Holder)[TOP_SESSION] = this.#likelySession;
  }

  /** The document has loaded, or is back from the back/forward cache, where its port died without telling it. */
  show(): void {
    this.#started = this.#shown = true;
    this.outbox.pace = 'task';
    this.#port?.disconnect();
    this.#connect();
    this.#park(this.outbox.underWay);
  }

  /** The document is going away. Its port may have closed without its hearing so. */
  leave(): void {
    this.outbox.pace = 'event';
    this.#park(this.outbox.underWay);
  }

  post(message: FromRelay): void {
    if (!this.#port) this.#connect();
    try {
      this.#port?.postMessage(message);
    } catch {
      // The port has just closed. Its `onDisconnect` follows, and batches are sent again.
    }
  }

  /** Not only on leaving: neither a crash nor, in a frame, the closing of its tab gives notice. */
  #park(batches: Batch[]): void {
    const { pace } = this.outbox;
    if (pace === 'receipt' || !this.#started || isOrphaned()) return;
    this.#parking.keep(batches, this.session ?? this.#likelySession, pace === 'event');
  }

  #connect(): void {
    this.#port = undefined;
    if (!this.#started || isOrphaned()) return;
    const port = browser.runtime.connect({ name: RELAY_PORT });
    this.#port = port;
    port.onMessage.addListener((message) => this.#receive(message as ToRelay));
    port.onDisconnect.addListener(() => {
      // Reading the error keeps it out of the page's console.
      void browser.runtime?.lastError;
      if (this.#port === port) this.#lostPort();
    });
    this.post({ type: 'hello', relayId: this.#relayId, session: this.session, shown: this.#shown });
    for (const batch of this.outbox.underWay) this.post({ type: 'batch', batch });
  }

  #lostPort(): void {
    this.#port = undefined;
    if (this.outbox.pace === 'receipt') this.outbox.pace = 'task';
    this.#park(this.outbox.underWay);
    if (this.outbox.underWay.length > 0) this.outbox.flush();
    setTimeout(() => {
      if (!this.#port && (this.#shown || this.outbox.underWay.length > 0)) this.#connect();
    }, RETRY_MS);
  }

  #receive(message: ToRelay): void {
    if (message.type === 'received') {
      this.#parking.release(message.number);
      this.outbox.received(message.number);
    } else {
      this.session = message.session;
      this.#shown = false;
      if (this.outbox.pace === 'task') this.outbox.pace = 'receipt';
    }
  }
}
