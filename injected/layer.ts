import { contextLimit, type Settings, type Shared } from '../renderer-core/lifecycle/host.ts';
import type { Emit, Mode, VitalsEvent } from '../renderer-core/log/events.ts';
import type { IncidentReport, Report } from '../renderer-core/log/fleet/types.ts';
import { scrubUrl } from '../renderer-core/log/scrub.ts';
import type { Canvas } from '../renderer-core/platform/canvas.ts';
import { timing } from '../renderer-core/platform/timing.ts';
import type { ContextState } from './api.ts';
import { EventLog } from './event-log.ts';
import { startReports } from './reports.ts';
import { amount } from './settings.ts';

export type Installer = 'page' | 'extension';

/** Each has watchers of its own. */
export type Family = 'webgl' | 'webgpu';

/** Finds contexts and follows them. It may come from another copy of this code than the layer does. */
export interface Watcher {
  readonly family: Family;
  /** That of the deepest entry whose features it has. */
  readonly depth: number;
  describeContexts(): ContextState[];
  canvasOf(contextId: string): Canvas | undefined;
  applySettings(): void;
  /** A deeper watcher takes the contexts that are made from now on. */
  retire(): void;
  uninstall(): void;
}

/** The one layer of a page, frame or worker: its settings, its events, and the watchers that entries have added. */
export class Layer implements Shared {
  readonly realm = Math.random().toString(36).slice(2, 10);
  /** The newest of a family, which takes new contexts, comes last. */
  readonly watchers: Watcher[] = [];
  /** The native contexts and devices that a watcher has taken. */
  readonly claimed = new WeakSet<object>();
  /** Other realms whose contexts count as this one's, such as its workers. */
  readonly remotes = new Set<{ contexts(): ContextState[] }>();
  /** Run by `uninstall`. */
  readonly cleanups: (() => void)[] = [];
  readonly startedAt = timing.date();
  installed = true;
  shouldProtect?: (canvas: Canvas) => boolean;
  /** Set once someone listens for reports. */
  updateReports?: () => void;
  /** Told of the incidents that are not yet reported, whenever they may have changed. */
  keepReports?: (pending: IncidentReport[]) => void;
  private readonly log = new EventLog(this.realm);
  private contextsMade = 0;

  readonly emit: Emit = (type, payload) => {
    if (this.installed) this.log.emit(type, payload);
  };

  constructor(
    readonly settings: Settings,
    public installedBy: Installer,
  ) {
    this.announce();
  }

  get mode(): Mode {
    return this.settings.mode;
  }

  get criticalThreshold(): number {
    return this.settings.criticalThreshold;
  }

  set criticalThreshold(bytes: number) {
    this.configure({ criticalThreshold: amount('criticalThreshold', bytes, this.criticalThreshold) });
  }

  configure(settings: Partial<Settings>, installedBy = this.installedBy): void {
    Object.assign(this.settings, settings);
    this.installedBy = installedBy;
    this.announce();
    for (const watcher of this.watchers) watcher.applySettings();
  }

  private announce(): void {
    const { mode, criticalThreshold, copyBudget } = this.settings;
    this.emit('realm', {
      kind: !globalThis.document ? 'worker' : globalThis.top === globalThis.self ? 'page' : 'frame',
      url: scrubUrl(globalThis.location?.href ?? ''),
      userAgent: globalThis.navigator?.userAgent ?? '',
      mode,
      installedBy: this.installedBy,
      contextLimit: contextLimit(),
      criticalThreshold,
      copyBudget,
    });
  }

  newContextId(): string {
    return `${this.realm}.${++this.contextsMade}`;
  }

  on(type: string, listener: (event: never) => void): () => void {
    if (type === 'report') this.updateReports ??= startReports(this);
    return this.log.on(type, listener);
  }

  /** A report is no event: it is not logged, and `'*'` does not hear it. */
  sendReport(report: Report): void {
    this.log.deliver(JSON.stringify(report), ['report']);
  }

  backlog(): VitalsEvent[] {
    return [...this.log.events];
  }

  /** Takes in an event of another realm. */
  relay(event: VitalsEvent): void {
    this.log.add(event);
  }

  canvasOf(contextId: string): Canvas | undefined {
    return this.watchers.map((watcher) => watcher.canvasOf(contextId)).find(Boolean);
  }

  contexts(): ContextState[] {
    const own = this.watchers.flatMap((watcher) => watcher.describeContexts());
    return [...own, ...[...this.remotes].flatMap((remote) => remote.contexts())];
  }

  uninstall(): void {
    if (!this.installed) return;
    for (const cleanup of this.cleanups.splice(0)) cleanup();
    this.installed = false;
    this.settings.mode = 'observe';
    // Each has wrapped the patches of those before it.
    for (const watcher of [...this.watchers].reverse()) watcher.uninstall();
  }
}
