import type { ReadonlySignal } from '@preact/signals';
import type { EditResult, SwitchOptions } from '../injected/api.ts';
import type {
  EventOf,
  Faults,
  Mode,
  SessionLog,
  ShaderStage,
  UniformValue,
  VitalsEvent,
} from '../renderer-core/log/events.ts';

export interface SiteSettings {
  mode: Mode;
  /** Start each `Worker` with the layer in it. A strict CSP can stop such a worker. */
  wrapWorkers: boolean;
}

export interface Site {
  /** Scheme and host, such as `https://example.com`. It covers every port. */
  id: string;
  /** Null while the site is off. */
  settings: SiteSettings | null;
}

export interface MemorySummary {
  count: number;
  /** The last few, oldest first. `allocation` says in words what was allocated just before, and where. */
  latest: (Pick<EventOf<'outOfMemory'>, 'time' | 'memUsed' | 'source'> & { allocation: string })[];
  /** What held most memory at the last few of those and of real losses. Rows of earlier releases lack it. */
  held?: (Pick<EventOf<'memory'>, 'time' | 'memUsed' | 'heldAt'> & { holder: string })[];
}

/** One load of a top-level page, with all its frames and workers; or one imported log. */
export interface SessionInfo {
  id: string;
  /** The origin of `url`, to group by. */
  site: string;
  url: string;
  startedAt: number;
  updatedAt: number;
  imported: boolean;
  events: number;
  losses: number;
  outOfMemory: MemorySummary;
  bytes: number;
  /** It was deleted while its page was open, and holds only what came after. */
  startMissing: boolean;
}

export interface History {
  /** Newest first. */
  sessions: SessionInfo[];
  usedBytes: number;
  capBytes: number;
  /** How many sessions a full disk has cost, to make room for those that are still here. */
  deletedForRoom: number;
}

export interface LiveListener {
  /** The tab now shows this session (null: none), so forget earlier events. Called once at the start too. */
  reset(session: Pick<SessionInfo, 'id' | 'url' | 'startedAt'> | null): void;
  /** What was stored, then what happens: validated, each event once. A gap in history may be filled in later. */
  events(events: VitalsEvent[]): void;
}

/**
 * All that the panel needs of the browser. A method that fails rejects with an `Error` whose message is written
 * for the user. Whatever was given up to a limit arrives as `dropped` events of the session.
 */
export interface PanelClient {
  /** The inspected page's site. Undefined until known; null where extensions cannot run, such as `chrome://`. */
  readonly site: ReadonlySignal<Site | null | undefined>;
  /** True while some frame of the tab is connected. False on an enabled site means that it needs a reload. */
  readonly connected: ReadonlySignal<boolean>;
  /** Sites that the tab's frames come from and that are off. Pass one to `enable`. */
  readonly framesNotEnabled: ReadonlySignal<string[]>;
  /** Why history is not being saved, or null. The live view goes on. */
  readonly storageProblem: ReadonlySignal<string | null>;
  /** Kept up to date, about once a second. */
  readonly history: ReadonlySignal<History>;

  /** Null while the site is off. It reads a signal, so a component that calls it follows changes. */
  settingsOf(siteId: string): SiteSettings | null;
  /** Call it straight from a click, since it may ask for permission. Reloads the page. Also changes settings. */
  enable(siteId: string, settings: SiteSettings): Promise<void>;
  /** Turns the site off, gives its permission back and reloads the page. */
  disable(siteId: string): Promise<void>;
  reload(): void;

  /** Follows the tab's current session through reloads and reconnections. Returns a function that stops it. */
  watch(listener: LiveListener): () => void;

  // Commands reject after a few seconds without an answer, as when the page is paused in the debugger.
  /** Resolves once the loss has happened; the cycle and its verdict arrive as events. */
  simulateGpuSwitch(options?: SwitchOptions): Promise<void>;
  /** Ends every simulated outage in the tab. */
  stopGpuSwitch(): Promise<void>;
  /** For the tab's frames, the workers of these, and their later frames of the same origin. A reload disarms them. */
  setFaults(faults: Faults): Promise<void>;
  /** Reloads the page with these faults armed before its first script, as `loseAtStartUp` needs. */
  reloadWithFaults(faults: Faults): Promise<void>;
  /** The same for one frame, which is named by its realm. */
  reloadFrame(realm: string, faults: Faults): Promise<void>;
  /** Outlines the context's canvas in the page; null removes the outline. Never fails. */
  highlight(contextId: string | null): void;
  uniforms(contextId: string, programId: number): Promise<UniformValue[]>;
  editProgram(
    contextId: string,
    programId: number,
    sources: Partial<Record<ShaderStage, string>> | null,
  ): Promise<EditResult>;

  openSession(id: string): Promise<SessionLog>;
  deleteSessions(ids: string[]): Promise<void>;
  /** Stores a log that the caller has validated. */
  importLog(log: SessionLog): Promise<SessionInfo>;
}
