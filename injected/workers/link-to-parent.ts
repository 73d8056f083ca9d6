import type { VitalsEvent } from '../../renderer-core/log/events.ts';
import { timing } from '../../renderer-core/platform/timing.ts';
import { settingsFrom } from '../settings.ts';
import type { FullLayer } from '../tools/layer.ts';
import { type Call, type Greeting, type Report, WORKERS } from './protocol.ts';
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

/** In a dedicated worker: reports to the page or worker that started it, if that has the layer too. */
export function linkToParent(layer: FullLayer): void {
  addEventListener(
    'message',
    (event: MessageEvent<Partial<Greeting> | null>) => {
      const greeting = event.data?.[WORKERS];
      if (!greeting) return;
      event.stopImmediatePropagation();
      const [options, installedBy] = greeting;
      // The extension's mode never weakens a worker that ships the layer.
      if (installedBy === 'page') layer.configure(settingsFrom(options), 'page');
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
