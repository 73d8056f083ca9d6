import browser, { type Runtime } from 'webextension-polyfill';
import { type FromRelay, RELAY_PORT, type Session, type ToRelay } from '../messages.ts';
import { Outbox } from './outbox.ts';

const RETRY_MS = 250;

/** A frame's port to the background. It reopens only with something to send, so an idle page wakes nobody. */
export class Uplink {
  readonly outbox = new Outbox((batch) => {
    if (this.#port) this.post({ type: 'batch', batch });
    else this.#connect();
  });
  session: Session | undefined;
  // `randomUUID` is missing from insecure pages.
  readonly #relayId = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  #port: Runtime.Port | undefined;
  #started = false;
  #shown = false;

  /** The document has loaded, or is back from the back/forward cache, where its port died without telling it. */
  show(): void {
    this.#started = this.#shown = true;
    this.outbox.hurry = false;
    this.#port?.disconnect();
    this.#connect();
  }

  post(message: FromRelay): void {
    if (!this.#port) this.#connect();
    try {
      this.#port?.postMessage(message);
    } catch {
      // The port has just closed. Its `onDisconnect` follows, and batches are sent again.
    }
  }

  #connect(): void {
    this.#port = undefined;
    // The id is gone once the extension has been updated or removed.
    if (!this.#started || !browser.runtime?.id) return;
    const port = browser.runtime.connect({ name: RELAY_PORT });
    this.#port = port;
    port.onMessage.addListener((message) => this.#receive(message as ToRelay));
    port.onDisconnect.addListener(() => {
      // Reading the error keeps it out of the page's console.
      void browser.runtime?.lastError;
      if (this.#port !== port) return;
      this.#port = undefined;
      setTimeout(() => {
        if (!this.#port && (this.#shown || this.outbox.underWay.length > 0)) this.#connect();
      }, RETRY_MS);
    });
    this.post({ type: 'hello', relayId: this.#relayId, session: this.session, shown: this.#shown });
    for (const batch of this.outbox.underWay) this.post({ type: 'batch', batch });
  }

  #receive(message: ToRelay): void {
    if (message.type === 'received') this.outbox.received(message.number);
    else {
      this.session = message.session;
      this.#shown = false;
    }
  }
}
