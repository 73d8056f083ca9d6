import browser, { type Runtime } from 'webextension-polyfill';
import { lineThrough, OFFER, OFFER_AGAIN } from '../../injected/transport/protocol.ts';
import type { ToFrames } from '../messages.ts';
import { BackgroundPort } from './background-port.ts';
import { Frame } from './frame.ts';

function start(node: EventTarget): void {
  const background = new BackgroundPort((faults) => frame.command({ name: 'armIfMissed', faults }, () => {}));
  const frame: Frame = new Frame(lineThrough(node), background);

  const onMessage = (message: ToFrames, _sender: unknown, respond: (answer: unknown) => void) => {
    if (message.type === 'command') return frame.command(message.command, respond) || undefined;
    if (message.sessionId !== background.session?.id) return;
    respond(true);
    background.stayInTouch();
  };
  browser.runtime.onMessage.addListener(onMessage as Runtime.OnMessageListener);

  addEventListener('pageshow', (event) => event.isTrusted && event.persisted && background.show(), true);
  addEventListener('pagehide', (event) => event.isTrusted && frame.leave(), true);
  // A prerendered page is not yet the one that its tab shows.
  if ('prerendering' in document && document.prerendering) {
    document.addEventListener('prerenderingchange', () => background.show(), { once: true });
  } else background.show();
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
