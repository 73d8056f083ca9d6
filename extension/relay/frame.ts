import type { Line } from '../../injected/transport/protocol.ts';
import { Requests } from '../../renderer-core/requests.ts';
import { MAX_EVENT_SIZE } from '../limits.ts';
import type { Command } from '../messages.ts';
import type { Uplink } from './uplink.ts';

/** The page can write anything here. The background validates what it stores and the panel what it shows. */
function peek(text: string): Record<string, unknown> {
  try {
    return text.length > MAX_EVENT_SIZE ? {} : { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

/** Passes one frame's events up, and the panel's commands down. */
export class Frame {
  readonly #line: Line;
  readonly #uplink: Uplink;
  readonly #contexts = new Set<unknown>();
  readonly #commands = new Requests();
  #replayed: { events: string[]; size: number } | undefined;
  /** Until a frame has more to say than that it exists, nothing of it is sent: history is no list of pages visited. */
  #quiet = true;

  constructor(line: Line, uplink: Uplink) {
    this.#line = line;
    this.#uplink = uplink;
    line.listen('event', (text) => this.#takeEvent(text));
    line.listen('replayed', (text) => this.#takeReplayed(text));
    line.listen('reply', (text) => {
      const { id, outcome } = peek(text);
      this.#commands.settle(id, outcome);
    });
  }

  leave(): void {
    this.#uplink.leave();
    if (!this.#quiet) this.#uplink.outbox.flush();
  }

  /** False if the command is for another frame, which then must be the one to answer. */
  command(command: Command, respond: (outcome: unknown) => void): boolean {
    if ('contextId' in command && command.contextId && !this.#contexts.has(command.contextId)) return false;
    if (command.name === 'simulateGpuSwitch' && this.#contexts.size === 0) return false;
    const id = this.#commands.open(respond);
    if (command.name === 'replay') this.#replayed = { events: [], size: 0 };
    this.#line.send('command', JSON.stringify({ id, command }));
    if (this.#replayed && !this.#quiet) this.#uplink.post({ type: 'replayed', events: this.#replayed.events });
    this.#replayed = undefined;
    return true;
  }

  #takeEvent(text: string): void {
    if (this.#quiet || text.includes('"contextCreated"')) {
      const { type, installedBy, contextId } = peek(text);
      if (type === 'contextCreated') this.#contexts.add(contextId);
      if (type !== 'realm' || installedBy !== 'extension') this.#quiet = false;
    }
    this.#uplink.outbox.add(text, this.#quiet);
  }

  #takeReplayed(text: string): void {
    if (!this.#replayed || this.#replayed.size + text.length > MAX_EVENT_SIZE) return;
    this.#replayed.events.push(text);
    this.#replayed.size += text.length + 1;
  }
}
