import { labelOfCanvas } from '../renderer-core/canvas-label.ts';
import type { Context } from '../renderer-core/context.ts';
import { diagnosis } from '../renderer-core/diagnosis/diagnosis.ts';
import { flushFindings } from '../renderer-core/diagnosis/findings.ts';
import type { Canvas } from '../renderer-core/gl/driver.ts';
import type { Settings } from '../renderer-core/host.ts';
import type {
  Emit,
  Faults,
  Mode,
  SessionLog,
  UniformValue,
  VerdictReport,
  VitalsEvent,
} from '../renderer-core/log/events.ts';
import { toSessionLog } from '../renderer-core/log/export.ts';
import { scrubUrl } from '../renderer-core/log/scrub.ts';
import { memoryObserver } from '../renderer-core/memory/observer.ts';
import { figuresOf } from '../renderer-core/memory/reports.ts';
import { timing } from '../renderer-core/platform.ts';
import { type EditedSources, editProgram } from '../renderer-core/resources/program-edits.ts';
import { programReports } from '../renderer-core/resources/program-reports.ts';
import { Program } from '../renderer-core/resources/programs.ts';
import type { ContextInfo, EditResult, ExportOptions, InstallOptions, SwitchOptions, Vitals } from './api.ts';
import { EventLog } from './event-log.ts';
import { simulateGpuSwitch } from './faults/gpu-switch.ts';
import { checkSwitchOptions, refuse } from './faults/options.ts';
import { FaultRegistry } from './faults/registry.ts';
import { PageHost } from './page-host.ts';
import { watchPage } from './page-signals.ts';
import { amount, settingsFrom } from './settings.ts';

export type Installer = 'page' | 'extension';
export type Remote = Pick<Vitals, 'contexts' | 'simulateGpuSwitch' | 'setFaults'>;

/** The one layer of a page, frame or worker. The page sees it as `Vitals`; the rest is for the extension and workers. */
export class Layer implements Vitals {
  readonly realm = Math.random().toString(36).slice(2, 10);
  /** Other realms whose contexts count as this one's, such as its workers. */
  readonly remotes = new Set<Remote>();
  /** Run by `uninstall`. */
  readonly cleanups: (() => void)[] = [];
  installedBy: Installer;
  readonly host: PageHost;
  readonly faults: FaultRegistry;
  private readonly log = new EventLog(this.realm);
  private readonly startedAt = timing.date();
  installed = true;

  readonly emit: Emit = (type, payload) => {
    if (this.installed) this.log.emit(type, payload);
  };

  constructor(options: InstallOptions, installedBy: Installer) {
    this.installedBy = installedBy;
    this.host = new PageHost(this.realm, settingsFrom(options), this.emit);
    this.faults = new FaultRegistry(this.host);
    this.host.observers.push(this.faults, programReports, diagnosis, memoryObserver);
    this.cleanups.push(watchPage(this, this.host));
    this.announce();
  }

  private get settings(): Settings {
    return this.host.settings;
  }

  get mode(): Mode {
    return this.settings.mode;
  }

  get criticalThreshold(): number {
    return this.settings.criticalThreshold;
  }

  set criticalThreshold(bytes: number) {
    this.settings.criticalThreshold = amount('criticalThreshold', bytes, this.criticalThreshold);
    this.announce();
    for (const { clock } of this.host.contexts()) clock.wake();
  }

  /** The page's own settings replace the extension's. A context made before this cannot gain protection. */
  takeOver(options: InstallOptions): void {
    Object.assign(this.settings, settingsFrom(options));
    this.installedBy = 'page';
    this.announce();
    for (const context of this.host.contexts()) {
      if (context.mode === this.mode) continue;
      context.mode = this.mode;
      context.stopProtecting('installedLate', 'This context was made before the page asked for protection.');
    }
  }

  private announce(): void {
    const { mode, criticalThreshold, copyBudget } = this.settings;
    this.emit('realm', {
      kind: !globalThis.document ? 'worker' : globalThis.top === globalThis.self ? 'page' : 'frame',
      url: scrubUrl(globalThis.location?.href ?? ''),
      userAgent: globalThis.navigator?.userAgent ?? '',
      mode,
      installedBy: this.installedBy,
      contextLimit: this.host.contextLimit,
      criticalThreshold,
      copyBudget,
    });
  }

  on(type: string, listener: (event: never) => void): () => void {
    return this.log.on(type, listener);
  }

  backlog(): VitalsEvent[] {
    return [...this.log.events];
  }

  /** Takes in an event of another realm. */
  relay(event: VitalsEvent): void {
    this.log.add(event);
  }

  private find(contextId: string): Context | undefined {
    return this.host.contexts().find(({ id }) => id === contextId);
  }

  private findProgram(contextId: string, programId: number): Program | undefined {
    const resource = this.find(contextId)
      ?.resources()
      .find(({ entry }) => entry.id === programId);
    return resource instanceof Program ? resource : undefined;
  }

  canvasOf(contextId: string): Canvas | undefined {
    return this.find(contextId)?.canvas;
  }

  contexts(): ContextInfo[] {
    const own = this.host.contexts().map((context): ContextInfo => {
      const { id, api, phase, generation, canvas, home } = context;
      return {
        id,
        api,
        state: phase === 'live' && !home.isContextLost() ? 'alive' : 'lost',
        generation,
        mode: context.protecting ? 'protect' : 'observe',
        label: labelOfCanvas(canvas),
        ...figuresOf(context),
      };
    });
    return [...own, ...[...this.remotes].flatMap((remote) => remote.contexts())];
  }

  async simulateGpuSwitch(options: SwitchOptions = {}): Promise<VerdictReport[]> {
    checkSwitchOptions(options);
    const { contextId } = options;
    const isMeant = (realm: Remote): boolean => !contextId || realm.contexts().some(({ id }) => id === contextId);
    if (!isMeant(this)) refuse(`no context has the id ${contextId}`);
    const remotes = [...this.remotes].filter(isMeant).map((remote) => remote.simulateGpuSwitch(options));
    return (await Promise.all([simulateGpuSwitch(this, options), ...remotes])).flat();
  }

  setFaults(faults: Faults): void {
    this.faults.arm(faults);
    for (const remote of this.remotes) remote.setFaults(faults);
  }

  uniforms(contextId: string, programId: number): UniformValue[] {
    return [...(this.findProgram(contextId, programId)?.link?.uniforms.values() ?? [])].map((uniform) =>
      uniform.describe(),
    );
  }

  editProgram(contextId: string, programId: number, sources: EditedSources | null): EditResult {
    return editProgram(this.findProgram(contextId, programId), sources);
  }

  exportLog(options?: ExportOptions): SessionLog {
    flushFindings(this.host);
    return toSessionLog(globalThis.location?.href ?? '', this.startedAt, this.log.events, options);
  }

  uninstall(): void {
    if (!this.installed) return;
    for (const cleanup of this.cleanups.splice(0)) cleanup();
    this.installed = false;
    this.host.uninstall();
  }
}
