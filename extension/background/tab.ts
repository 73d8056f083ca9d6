import browser, { type Runtime } from 'webextension-polyfill';
import type { Faults } from '../../renderer-core/log/events.ts';
import { describeFailure, HistoryStore, type Packed } from '../history/store.ts';
import { rateLimiter } from '../limits.ts';
import type { Command, FromRelay, Session, ToFrames, ToPanel, ToRelay } from '../messages.ts';
import { serial } from '../serial.ts';
import { newSession } from '../session.ts';
import { packBatch, packReplayed } from './intake.ts';

const ANSWER_MS = 1000;
/** Time for the next page to connect, so that a reload goes straight from one session to the next. */
const NEXT_PAGE_MS = 500;
const PRIVATE_WINDOW = 'History is not saved in a private window.';
const SESSION_FULL = 'This session has reached its size limit, so history keeps no more of it. A reload starts anew.';

export const history = new HistoryStore();

type Hello = Extract<FromRelay, { type: 'hello' }>;

interface Relay {
  id: string;
  session: Session;
}

function post(port: Runtime.Port, message: ToPanel | ToRelay): void {
  try {
    port.postMessage(message);
  } catch {
    // Its other end has gone. If that comes back, it asks again.
  }
}

/**
 * One tab's traffic, handled strictly in order. The background can be stopped at any moment: relays resend what was
 * not confirmed, and the one thing to remember, the tab's current session, is in `storage.session`.
 */
export class Tab {
  readonly #id: number;
  readonly #inTurn = serial();
  readonly #relays = new Map<Runtime.Port, Relay>();
  readonly #panels = new Set<Runtime.Port>();
  #session: Session | null = null;
  #admits = rateLimiter();
  #storageProblem: string | null = null;
  #unsaved = 0;
  /** From "Arm and reload", for frames that have no storage to find them in. */
  #faults: { present?: Faults; next?: Faults } = {};

  constructor(id: number) {
    this.#id = id;
    this.#inTurn(async () => {
      this.#session = ((await browser.storage.session.get(`${id}`))[id] as Session | undefined) ?? null;
    });
  }

  /** Resolves once the port has closed and all that came on it is handled. */
  async addRelay(port: Runtime.Port): Promise<void> {
    port.onMessage.addListener((message) => this.#inTurn(() => this.#receive(port, message as FromRelay)));
    // Reading the error keeps a page's move to the back/forward cache out of the extension's error list.
    await new Promise((resolve) => port.onDisconnect.addListener(() => resolve(browser.runtime.lastError)));
    await this.#inTurn(async () => this.#relays.delete(port));
    // A crash is no navigation, and a navigation can be reported before the old page's port has closed.
    setTimeout(() => this.#panels.size > 0 && this.#inTurn(() => this.#endSessionIfGone()), NEXT_PAGE_MS);
  }

  /** Shows events that reached history from a backup. */
  announce(sessionId: string, json: string): void {
    this.#inTurn(async () => {
      if (sessionId === this.#session?.id) this.#tellPanels({ type: 'events', sessionId, json });
    });
  }

  noteCommand(command: Command): void {
    if (command.name === 'armAfterReload') this.#faults = { next: command.faults };
    if (command.name === 'setFaults') this.#faults = {};
  }

  addPanel(port: Runtime.Port): void {
    if (!this.#panels.has(port)) port.onDisconnect.addListener(() => this.#panels.delete(port));
    this.#panels.add(port);
    this.#inTurn(async () => {
      await this.#endSessionIfGone();
      post(port, { type: 'storage', problem: this.#storageProblem });
      post(port, { type: 'session', session: this.#session, fresh: false });
    });
  }

  async #receive(port: Runtime.Port, message: FromRelay): Promise<void> {
    if (message.type === 'hello') {
      const session = await this.#sessionFor(port.sender ?? {}, message);
      this.#relays.set(port, { id: message.relayId, session });
      return post(port, { type: 'welcome', session, faults: message.session ? undefined : this.#faults.present });
    }
    const relay = this.#relays.get(port);
    if (!relay) return;
    const sessionId = relay.session.id;
    if (message.type === 'replayed') {
      return this.#tellPanels({ type: 'events', sessionId, json: packReplayed(message.events).json });
    }
    const { number } = message.batch;
    const packed = packBatch(relay.id, message.batch, this.#admits);
    this.#setStorageProblem(port.sender?.tab?.incognito ? PRIVATE_WINDOW : await this.#store(relay, number, packed));
    // Panels are told after storing, so one that attaches meanwhile either reads the batch from history or is told.
    this.#tellPanels({ type: 'events', sessionId, json: packed.json });
    post(port, { type: 'received', number });
  }

  /** A top frame starts a session. Any other frame joins the tab's, or starts one if the top frame's site is off. */
  async #sessionFor(sender: Runtime.MessageSender, { relayId, session: known, shown }: Hello): Promise<Session> {
    if (known && !shown) return known;
    const current = this.#session;
    if (!known && sender.frameId !== 0 && current && (await this.#isShown(current))) return current;
    const session = known ?? newSession(relayId, sender);
    if (session.id !== current?.id) await this.#setSession(session, !known);
    return session;
  }

  async #setSession(session: Session | null, fresh: boolean): Promise<void> {
    this.#session = session;
    if (session) this.#faults = { present: this.#faults.next };
    this.#admits = rateLimiter();
    this.#unsaved = 0;
    this.#tellPanels({ type: 'session', session, fresh });
    // If the problem lasts, the new session's first batch reports it again.
    this.#setStorageProblem(null);
    await browser.storage.session.set({ [this.#id]: session });
  }

  async #endSessionIfGone(): Promise<void> {
    if (this.#session && !(await this.#isShown(this.#session))) await this.#setSession(null, false);
  }

  async #isShown({ id }: Session): Promise<boolean> {
    if ([...this.#relays.values()].some(({ session }) => session.id === id)) return true;
    const question: ToFrames = { type: 'belongsTo', sessionId: id };
    // A frame that is there but silent is busy, or paused in the debugger.
    const silence = new Promise((resolve) => setTimeout(resolve, ANSWER_MS, true));
    const answer = browser.tabs.sendMessage(this.#id, question).catch(() => false);
    return (await Promise.race([answer, silence])) === true;
  }

  /** Resolves with what kept the batch out of history, if anything did. */
  async #store(relay: Relay, number: number, packed: Packed): Promise<string | null> {
    try {
      const fits = await history.append(relay.session, relay.id, number, packed, this.#unsaved);
      this.#unsaved = 0;
      return fits && this.#storageProblem !== SESSION_FULL ? null : SESSION_FULL;
    } catch (error) {
      this.#unsaved += packed.events;
      return describeFailure(error);
    }
  }

  #setStorageProblem(problem: string | null): void {
    if (problem === this.#storageProblem) return;
    this.#storageProblem = problem;
    this.#tellPanels({ type: 'storage', problem });
  }

  #tellPanels(message: ToPanel): void {
    for (const panel of this.#panels) post(panel, message);
  }
}
