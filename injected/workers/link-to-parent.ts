import type { Faults, VitalsEvent } from '../../renderer-core/log/events.ts';
import { timing } from '../../renderer-core/platform/timing.ts';
import { givenInAnyCall, settingsFrom } from '../settings.ts';
import type { FullLayer } from '../tools/layer.ts';
import { type Call, type Greeting, type Report, TERMS_IN_NAME, type Terms, WORKERS } from './protocol.ts';
import { callLayer } from './route.ts';

function serve(layer: FullLayer, port: MessagePort): void {
  const report = (content: Omit<NonNullable<Report>, 'contexts'>) =>
    port.postMessage({ ...content, contexts: layer.contexts() } satisfies Report);

  for (const event of layer.backlog()) report({ event });
  layer.on('*', (event: VitalsEvent) => report({ event }));
  port.onmessage = async ({ data: [id, method, args] }: MessageEvent<Call>) => {
    try {
      report({ id, value: await callLayer(layer, method, ...args) });
    } catch {
      // Such as a context that is another realm's. It must not surface as the application's error.
      report({ id });
    }
  };

  layer.host.patcher.patch(globalThis, 'close', (close) => () => {
    port.postMessage(null satisfies Report);
    close.call(globalThis);
  });
}

function takeTermsFromName(): Terms | undefined {
  const [name, terms] = `${self.name}`.split(TERMS_IN_NAME);
  if (!terms) return;
  Reflect.defineProperty(self, 'name', { value: name, writable: true, enumerable: true, configurable: true });
  return JSON.parse(terms);
}

/** In a dedicated worker: reports to the page or worker that started it, if that has the layer too. */
export function linkToParent(layer: FullLayer, faultsAtStart?: Faults): void {
  let taken = '{}';
  function arm(faults: Faults = {}): void {
    // Arming the same faults again would fire a loss that comes once a second time.
    if (JSON.stringify(faults) !== taken) layer.setFaults(faults);
    taken = JSON.stringify(faults);
  }
  function accept([options, installedBy, faults]: Terms): void {
    // The extension's mode never weakens a worker that ships the layer.
    if (installedBy === 'page') layer.configure({ ...settingsFrom(options), ...givenInAnyCall(options) }, 'page');
    arm(faults);
  }

  const terms = takeTermsFromName();
  if (terms) accept(terms);
  else arm(faultsAtStart);
  addEventListener(
    'message',
    (event: MessageEvent<Partial<Greeting> | null>) => {
      const greeting = event.data?.[WORKERS];
      if (!greeting) return;
      event.stopImmediatePropagation();
      accept(greeting);
      // After what is already queued for listeners, which would otherwise be reported twice.
      timing.queueMicrotask(() => serve(layer, event.ports[0]));
    },
    true,
  );
  try {
    const channel = new BroadcastChannel(WORKERS);
    channel.postMessage(self.name + location.href);
    channel.close();
  } catch {
    // A browser may refuse a channel where it blocks storage. The worker is protected all the same.
  }
}
