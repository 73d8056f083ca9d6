import type { Api, Emit, Mode } from '../log/events.ts';
import type { Canvas } from '../platform/canvas.ts';
import type { Gpu } from './gpu.ts';
import { Holder } from './hooks.ts';
import { Roster } from './roster.ts';

export interface Settings {
  mode: Mode;
  criticalThreshold: number;
  copyBudget: number;
  restoreDeadlineMs: number;
  stacks: boolean;
  release?: string;
  thumbnails?: false;
}

/** What the hosts of a page, frame or worker share. They may come from different copies of this code. */
export interface Shared {
  readonly realm: string;
  readonly settings: Settings;
  readonly emit: Emit;
  shouldProtect?: (canvas: Canvas) => boolean;
  newContextId(): string;
  /** Those of every host. */
  contexts(): { api: Api }[];
}

/** How many contexts can be alive at once. Browsers do not say, so this is from their sources. */
export function contextLimit(): number {
  const userAgent = globalThis.navigator?.userAgent;
  return /Firefox/.test(userAgent) ? 300 : !globalThis.document ? 4 : /Android/.test(userAgent) ? 8 : 16;
}

/** Registers with the hooks that it needs. */
export type Feature<H extends Host = Host> = (host: H) => void;

const families = new WeakMap<Shared, Host[]>();

/** The GPUs of one API in a page, frame or worker, and the features that follow them. */
export class Host<G extends Gpu = Gpu> extends Holder {
  installed = true;
  readonly settings: Settings;
  readonly emit: Emit;
  readonly isWorker = !globalThis.document;
  readonly contextLimit: number = contextLimit();
  /** This one, and that of the other API if it comes from the same copy of the code. */
  readonly peers: Host[];
  /** Run by `uninstall`. */
  readonly cleanups: (() => void)[] = [];
  private readonly roster: Roster<G>;

  constructor(readonly shared: Shared) {
    super();
    this.settings = shared.settings;
    this.emit = shared.emit;
    this.roster = new Roster(shared.emit);
    this.peers = families.get(shared) ?? [];
    this.peers.push(this);
    families.set(shared, this.peers);
  }

  add(gpu: G): void {
    this.roster.add(gpu);
  }

  contexts(): G[] {
    return this.roster.list();
  }

  /** Of both APIs. */
  gpus(): Gpu[] {
    return this.peers.flatMap((peer) => peer.contexts());
  }

  modeFor(canvas: Canvas): Mode {
    return this.settings.mode === 'protect' && this.shared.shouldProtect?.(canvas) !== false ? 'protect' : 'observe';
  }

  isHidden(): boolean {
    return !!globalThis.document?.hidden;
  }

  /** Listens on the global object until `uninstall`. */
  listen<E extends Event>(type: string, listener: (event: E) => void): void {
    globalThis.addEventListener?.(type, listener as EventListener);
    this.cleanups.push(() => globalThis.removeEventListener?.(type, listener as EventListener));
  }

  uninstall(): void {
    this.installed = false;
    for (const cleanup of this.cleanups.splice(0)) cleanup();
  }
}
