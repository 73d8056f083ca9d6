import type { VitalsEvent } from '../../renderer-core/log/events.ts';
import { timing } from '../../renderer-core/platform/timing.ts';
import { type FullLayer, remotesOf } from '../tools/layer.ts';
import { runCommand } from './commands.ts';
import { type Command, lineThrough, OFFER, OFFER_AGAIN, type Outcome } from './protocol.ts';

const { parse, stringify } = JSON;

/** Sends the layer's events to the extension's relay and carries out the panel's commands. */
export function linkToRelay(install: () => FullLayer): void {
  const node = document.createComment('');
  const line = lineThrough(node);
  const lastSent = new Map<string, number>();
  let layer = install();

  function send(event: VitalsEvent): void {
    if (event.seq <= (lastSent.get(event.realm) ?? 0)) return;
    lastSent.set(event.realm, event.seq);
    line.send('event', stringify(event));
  }

  /** For when there is no waiting for listeners. What the layer's own log gave up has been sent long since. */
  function sendBacklog(): void {
    for (const event of layer.backlog()) if (event.type !== 'dropped') send(event);
  }

  function endContexts(): void {
    for (const remote of remotesOf(layer)) remote.end();
    for (const { id } of layer.contexts()) layer.emit('contextCollected', { contextId: id });
    sendBacklog();
  }

  function follow(): void {
    sendBacklog();
    layer.on('*', send);
    // A page may uninstall the shared layer, and often installs anew straight away. The site is still on.
    layer.cleanups.push(() => {
      endContexts();
      timing.queueMicrotask(() => {
        layer = install();
        follow();
      });
    });
  }

  async function answer(command: Command): Promise<Outcome> {
    try {
      if (command.name !== 'replay') return { value: await runCommand(layer, command) };
      for (const event of layer.backlog()) line.send('replayed', stringify(event));
      return {};
    } catch (error) {
      return { error: error instanceof Error ? error.message : String(error) };
    }
  }

  line.listen('command', async (text) => {
    const { id, command } = parse(text) as { id: number; command: Command };
    line.send('reply', stringify({ id, outcome: await answer(command) }));
  });

  function offer(): boolean {
    const accepted = !dispatchEvent(new FocusEvent(OFFER, { relatedTarget: node, cancelable: true }));
    if (accepted) follow();
    return accepted;
  }
  if (!offer()) addEventListener(OFFER_AGAIN, offer, { once: true });
  // The session outlives a frame.
  if (parent !== window) addEventListener('pagehide', (event) => event.isTrusted && !event.persisted && endContexts());
}
