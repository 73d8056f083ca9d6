import browser, { type Runtime } from 'webextension-polyfill';
import { lineThrough, OFFER, OFFER_AGAIN } from '../../injected/transport/protocol.ts';
import type { ToFrames } from '../messages.ts';
import { Frame } from './frame.ts';
import { Uplink } from './uplink.ts';

function start(node: EventTarget): void {
  const uplink = new Uplink();
  const frame = new Frame(lineThrough(node), uplink);

  const onMessage = (message: ToFrames, _sender: unknown, respond: (answer: unknown) => void) => {
    if (message.type === 'command') return frame.command(message.command, respond) || undefined;
    if (message.sessionId === uplink.session?.id) respond(true);
  };
  browser.runtime.onMessage.addListener(onMessage as Runtime.OnMessageListener);

  addEventListener('pageshow', (event) => event.isTrusted && event.persisted && uplink.show(), true);
  addEventListener('pagehide', (event) => event.isTrusted && frame.leave(), true);
  // A prerendered page is not yet the one that its tab shows.
  if ('prerendering' in document && document.prerendering) {
    document.addEventListener('prerenderingchange', () => uplink.show(), { once: true });
  } else uplink.show();
}

addEventListener(
  OFFER,
  (event) => {
    const node = (event as FocusEvent).relatedTarget;
    if (!node) return;
    event.preventDefault();
    start(node);
  },
  { once: true },
);
dispatchEvent(new Event(OFFER_AGAIN));
