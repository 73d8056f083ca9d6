import type { EventPayloads, EventType, VitalsEvent } from '../renderer-core/log/events.ts';
import { timing } from '../renderer-core/platform/timing.ts';

const MAX_EVENTS = 10_000;
const MAX_CHARACTERS = 32 * 2 ** 20;
/** Without these the rest cannot be read, so they go last. */
const STRUCTURAL: EventType[] = ['realm', 'contextCreated'];
/** The first to go: there are many, and none explains a loss. */
const ROUTINE: EventType[] = ['memory', 'program', 'programDeleted', 'dropped'];

type Listener = (event: never) => void;

/** A realm's events: numbered, kept within a bound, and delivered outside the page's own calls. */
export class EventLog {
  events: VitalsEvent[] = [];
  private readonly listeners = new Set<{ type: string; listener: Listener }>();
  private readonly sizes = new WeakMap<VitalsEvent, number>();
  private characters = 0;
  private seq = 0;
  private dropped = 0;

  constructor(private readonly realm: string) {}

  on(type: string, listener: Listener): () => void {
    const entry = { type, listener };
    this.listeners.add(entry);
    return () => void this.listeners.delete(entry);
  }

  private stamp<T extends EventType>(type: T, payload: EventPayloads[T]): VitalsEvent {
    return { type, realm: this.realm, seq: ++this.seq, time: timing.date(), ...payload } as VitalsEvent;
  }

  emit<T extends EventType>(type: T, payload: EventPayloads[T]): void {
    this.add(this.stamp(type, payload));
  }

  add(event: VitalsEvent): void {
    const text = JSON.stringify(event);
    this.events.push(event);
    this.sizes.set(event, text.length);
    this.characters += text.length;
    if (this.events.length > MAX_EVENTS || this.characters > MAX_CHARACTERS) this.trim();
    this.deliver(text, [event.type, '*']);
  }

  deliver(json: string, types: string[]): void {
    timing.queueMicrotask(() => {
      for (const { type, listener } of [...this.listeners]) {
        try {
          // Each gets a copy, so that none can change the log or the layer's own records.
          if (types.includes(type)) listener(JSON.parse(json) as never);
        } catch (error) {
          console.error('A GPU Vitals listener threw:', error);
        }
      }
    });
  }

  /** Drops the oldest down to three quarters of the bound, so that trimming is rare. */
  private trim(): void {
    let count = this.events.length;
    const tiers = [
      (type: EventType) => ROUTINE.includes(type),
      (type: EventType) => !STRUCTURAL.includes(type),
      () => true,
    ];
    for (const mayGo of tiers) {
      this.events = this.events.filter((event, index) => {
        const size = this.sizes.get(event);
        const isFull = count > MAX_EVENTS * 0.75 || this.characters > MAX_CHARACTERS * 0.75;
        const makesRoom = isFull && index > 0 && mayGo(event.type);
        // Only our own earlier notice has no size, and a new one replaces it.
        if (size !== undefined && !makesRoom) return true;
        count--;
        this.characters -= size ?? 0;
        if (size !== undefined) this.dropped++;
        return false;
      });
    }
    // Kept but not delivered: listeners have had the events themselves.
    this.events.push(
      this.stamp('dropped', { count: this.dropped, reason: 'The in-page log is full; its oldest events went.' }),
    );
  }
}
