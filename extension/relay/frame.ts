import type { Line } from '../../injected/transport/protocol.ts';
import { Requests } from '../../renderer-core/platform/requests.ts';
import { MAX_EVENT_SIZE } from '../limits.ts';
import type { Command } from '../messages.ts';
import type { BackgroundPort } from './background-port.ts';

/** The page can write anything here. The background validates what it stores and the panel what it shows. */
function parseUntrusted(text: string): Record<string, unknown> {
  try {
    return text.length > MAX_EVENT_SIZE ? {} : { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

/** Passes one frame's events up, and the panel's commands down. */
export class Frame {
  readonly #line: Line;
  readonly #background: BackgroundPort;
  readonly #contexts = new Set<unknown>();
  readonly #commands = new Requests();
  #replayed: { events: string[]; size: number } | undefined;
  /** True while the frame has reported only that it exists. Sending that would make history a list of pages visited. */
  #nothingToRecord = true;

  constructor(line: Line, background: BackgroundPort) {
    this.#line = line;
    this.#background = background;
    line.listen('event', (text) => this.#takeEvent(text));
    line.listen('replayed', (text) => this.#takeReplayed(text));
    line.listen('reply', (text) => {
      const { id, outcome } = parseUntrusted(text);
      this.#commands.settle(id, outcome);
    });
  }

  leave(): void {
    this.#background.leave();
    if (!this.#nothingToRecord) this.#background.outbox.flush();
  }

  /** Returns false, and does not respond, if the command is for another frame. The browser takes the first response. */
  command(command: Command, respond: (outcome: unknown) => void): boolean {
    if ('contextId' in command && command.contextId && !this.#contexts.has(command.contextId)) return false;
    if (command.name === 'simulateGpuSwitch' && this.#contexts.size === 0) return false;
    const id = this.#commands.open(respond);
    if (command.name === 'replay') this.#replayed = { events: [], size: 0 };
    // The layer replays its log before `send` returns.
    this.#line.send('command', JSON.stringify({ id, command }));
    if (this.#replayed && !this.#nothingToRecord)
      this.#background.post({ type: 'replayed', events: this.#replayed.events });
    this.#replayed = undefined;
    return true;
  }

  #takeEvent(text: string): void {
    if (this.#nothingToRecord || text.includes('"contextCreated"')) {
      const { type, installedBy, contextId } = parseUntrusted(text);
      if (type === 'contextCreated') this.#contexts.add(contextId);
      if (type !== 'realm' || installedBy !== 'extension') this.#nothingToRecord = false;
    }
    this.#background.outbox.add(text, this.#nothingToRecord);
  }

  #takeReplayed(text: string): void {
    if (!this.#replayed || this.#replayed.size + text.length > MAX_EVENT_SIZE) return;
    this.#replayed.events.push(text);
    this.#replayed.size += text.length + 1;
  }
}
