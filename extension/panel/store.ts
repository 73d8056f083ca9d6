import { batch, computed, type ReadonlySignal, signal } from '@preact/signals';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { SwitchOptions } from '../../injected/api.ts';
import type { Faults, Mode, Stack } from '../../renderer-core/log/events.ts';
import { readLog } from '../../renderer-core/log/import.ts';
import { armedFaults } from '../../renderer-core/log/select.ts';
import type { Context, Cycle } from '../../renderer-core/log/session.ts';
import type { PanelClient } from '../panel-client.ts';
import { createRun, type Run } from './run.ts';

/** What the panel needs of DevTools itself. */
export interface Host {
  dark: ReadonlySignal<boolean>;
  /** Absent in Firefox, which lets no extension open its debugger. */
  openSource?: (frame: Stack[number]) => Promise<void>;
}

export const VIEWS = ['Timeline', 'Findings', 'Shaders', 'Memory', 'Events', 'History'] as const;
export type View = (typeof VIEWS)[number];

export type Store = ReturnType<typeof createStore>;

export function createStore(client: PanelClient, host: Host) {
  const live = signal<Run | null>(null);
  /** A stored or imported session, shown in place of the live one. */
  const opened = signal<Run | null>(null);
  const shown = computed(() => opened.value ?? live.value);
  const view = signal<View>('Timeline');
  /** What the user picked in the timeline. With null, it follows the cycle that matters most. */
  const selection = signal<Cycle | Context | null>(null);
  const message = signal<{ tone: 'bad' | 'good'; text: string } | null>(null);
  const faultsSetAt = signal(0);

  client.watch({
    reset: (info) =>
      batch(() => {
        live.value = info && createRun(info);
        if (!opened.value) selection.value = null;
      }),
    events: (events) => live.value?.add(events),
  });

  /** Runs a command at once, as a permission request needs, and shows why if it fails. */
  async function attempt(command: () => unknown): Promise<void> {
    message.value = null;
    try {
      await command();
    } catch (error) {
      message.value = { tone: 'bad', text: error instanceof Error ? error.message : String(error) };
    }
  }

  function show(run: Run | null) {
    batch(() => {
      opened.value = run;
      selection.value = null;
      if (view.value === 'History') view.value = 'Timeline';
    });
  }

  return {
    client,
    host,
    live,
    opened,
    shown,
    view,
    selection,
    message,
    attempt,
    /** Whether commands would reach the page that is on show. */
    inControl: computed(() => !opened.value && client.connected.value),
    armed: computed((): Faults => {
      live.value?.revision.value;
      return live.value ? armedFaults(live.value.session, faultsSetAt.value) : {};
    }),

    showLive: () => show(null),
    reveal(target: Cycle | Context) {
      selection.value = target;
      view.value = 'Timeline';
    },
    openSession: (id: string) =>
      attempt(async () => {
        if (id === live.value?.id) return show(null);
        const log = await client.openSession(id);
        show(createRun({ ...log, id }, log.events));
      }),
    importFile: (file: File) =>
      attempt(async () => {
        const log = await readLog(file).catch((error: Error) => {
          throw new Error(`Could not import ${file.name}. ${error.message}`);
        });
        // The log opens even if history cannot take it.
        let id: string = crypto.randomUUID();
        await attempt(async () => {
          ({ id } = await client.importLog(log));
        });
        show(createRun({ ...log, id }, log.events));
      }),
    setMode: (mode: Mode | null) =>
      attempt(async () => {
        const site = client.site.value;
        if (!site) return;
        if (mode) await client.enable(site.id, { wrapWorkers: false, ...site.settings, mode });
        else await client.disable(site.id);
        show(null);
      }),
    setWrapWorkers: (wrapWorkers: boolean) =>
      attempt(() => {
        const site = client.site.value;
        return site?.settings && client.enable(site.id, { ...site.settings, wrapWorkers });
      }),
    simulate: (options?: SwitchOptions) =>
      attempt(() => {
        selection.value = null;
        if (view.value === 'History') view.value = 'Timeline';
        return client.simulateGpuSwitch(options);
      }),
    setFaults: (faults: Faults, { reload = false } = {}) =>
      attempt(async () => {
        const askedAt = Date.now();
        await (reload ? client.reloadWithFaults(faults) : client.setFaults(faults));
        // Every frame that still exists has now answered; what a removed one last said no longer holds.
        if (Object.keys(faults).length === 0) faultsSetAt.value = askedAt;
      }),
  };
}

export const StoreContext = createContext<Store | null>(null);

/** The store. The calling component renders again whenever the session on show changes. */
export function useStore(): Store {
  const store = useContext(StoreContext);
  if (!store) throw new Error('The panel was rendered without its store.');
  store.shown.value?.revision.value;
  return store;
}
