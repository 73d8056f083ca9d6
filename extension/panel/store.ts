import { batch, computed, type ReadonlySignal, signal } from '@preact/signals';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { SwitchOptions } from '../../injected/api.ts';
import type { Faults, Mode, Stack } from '../../renderer-core/log/events.ts';
import { readLog } from '../../renderer-core/log/import.ts';
import { incidentsOf, type ReportedIncident } from '../../renderer-core/log/select.ts';
import type { Context, Cycle, Session } from '../../renderer-core/log/session.ts';
import type { PanelClient, SiteSettings } from '../panel-client.ts';
import { armedIn, leftOnWeakerGpu, NOTHING_ARMED } from './faults/armed.ts';
import { createLosses, losableIn } from './faults/losses.ts';
import { type Moment, momentOf } from './memory/moments.ts';
import { sitesInTab } from './modes.ts';
import { createRun, type Run } from './run.ts';

/** What the panel needs of DevTools itself. */
export interface Host {
  dark: ReadonlySignal<boolean>;
  /** Absent in Firefox, which lets no extension open its debugger. */
  openSource?: (frame: Stack[number]) => Promise<void>;
}

export const VIEWS = ['Timeline', 'Findings', 'Shaders', 'Memory', 'Events', 'History'] as const;
export const MEMORY_TABLES = ['By caller', 'By label', 'Largest resources', 'Out of memory', 'Not protected'] as const;
export type View = (typeof VIEWS)[number];

export type Store = ReturnType<typeof createStore>;

export function createStore(client: PanelClient, host: Host) {
  const live = signal<Run | null>(null);
  /** The last live session, while the tab shows no other. */
  const ended = signal<Run | null>(null);
  /** A stored or imported session, shown in place of the live one. */
  const opened = signal<Run | null>(null);
  const shown = computed(() => opened.value ?? live.value);
  const view = signal<View>('Timeline');
  const memoryTable = signal<(typeof MEMORY_TABLES)[number]>('By caller');
  const message = signal<{ tone: 'bad' | 'good'; text: string } | null>(null);
  const faultsSetAt = signal(0);
  const losses = createLosses(client, live);
  /** Whether commands would reach the page that is on show. */
  const inControl = computed(() => !opened.value && client.connected.value);

  const ofLive = <T>(select: (session: Session) => T, otherwise: T) =>
    computed(() => {
      live.value?.revision.value;
      return live.value ? select(live.value.session) : otherwise;
    });

  const sites = computed(() => {
    live.value?.revision.value;
    const id = client.site.value?.id;
    return id ? sitesInTab(id, live.value, client.settingsOf) : [];
  });
  const chosenSiteId = signal('');
  /** The site that the toolbar sets. Until the user picks one, it is the first that draws. */
  const site = computed(
    () =>
      sites.value.find(({ id }) => id === chosenSiteId.value) ??
      sites.value.find(({ draws }) => draws) ??
      sites.value.at(0),
  );

  client.watch({
    reset: (info) =>
      batch(() => {
        ended.value = info ? null : (live.value ?? ended.value);
        live.value = info && createRun(info);
        message.value = null;
      }),
    events: (events) => live.value?.add(events),
  });

  /** Runs an action at once, as a permission request needs, and shows why if it fails while `stillMatters`. */
  async function attempt(action: () => unknown, stillMatters = () => true): Promise<void> {
    message.value = null;
    try {
      await action();
    } catch (error) {
      if (stillMatters()) message.value = { tone: 'bad', text: error instanceof Error ? error.message : String(error) };
    }
  }

  /** An action on the live page. Its failure is not held against a page that has loaded since. */
  function command(action: () => unknown): Promise<void> {
    const run = live.value;
    return attempt(action, () => live.value === run);
  }

  function show(run: Run | null) {
    batch(() => {
      opened.value = run;
      if (view.value === 'History') view.value = 'Timeline';
    });
  }

  /** Saves settings for the toolbar's site, or turns it off, and reloads the page. */
  function configure(changes: Partial<SiteSettings> | null, siteId = site.value?.id) {
    return attempt(async () => {
      if (!siteId) return;
      if (changes)
        await client.enable(siteId, { mode: 'observe', wrapWorkers: false, ...client.settingsOf(siteId), ...changes });
      else await client.disable(siteId);
      show(null);
    });
  }

  function revealIncident(incident: ReportedIncident) {
    batch(() => {
      if (shown.value) shown.value.incident.value = incident;
      memoryTable.value = 'Out of memory';
      view.value = 'Memory';
    });
  }

  function revealMoment(moment: Moment) {
    batch(() => {
      if (shown.value) [shown.value.memoryAt.value, shown.value.memorySince.value] = [moment, null];
      memoryTable.value = 'By caller';
      view.value = 'Memory';
    });
  }

  return {
    client,
    host,
    live,
    opened,
    shown,
    view,
    memoryTable,
    revealIncident,
    revealMoment,
    message,
    attempt,
    command,
    inControl,
    ended,
    sites,
    site,
    chosenSiteId,
    losses,
    canLose: computed(() => inControl.value && losableIn(live.value).length > 0),
    armed: ofLive((session) => armedIn(session, faultsSetAt.value), NOTHING_ARMED),
    onWeakerGpu: ofLive(leftOnWeakerGpu, []),

    show,
    reveal(target: Cycle | Context) {
      if (shown.value) shown.value.selection.value = target;
      view.value = 'Timeline';
    },
    /** Can go on to show the out-of-memory event of a time, or what held memory at the first loss from a time on. */
    openSession: (id: string, { outOfMemoryAt, lostAt = Infinity }: { outOfMemoryAt?: number; lostAt?: number } = {}) =>
      attempt(async () => {
        const log = id === live.value?.id ? null : await client.openSession(id);
        show(log && createRun({ ...log, id }, log.events));
        const incident = incidentsOf(shown.value?.contexts.value ?? []).find(
          ({ event }) => event.time === outOfMemoryAt,
        );
        if (incident) revealIncident(incident);
        const lost = shown.value?.cycles.value.find(({ time }) => time >= lostAt)?.lost;
        if (lost) revealMoment(momentOf(lost));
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
    setMode: (mode: Mode | null) => configure(mode && { mode }),
    setWrapWorkers: (wrapWorkers: boolean, siteId?: string) => configure({ wrapWorkers }, siteId),
    /** This and `setFaults` take a function, so that a form's complaint about a field is shown like any failure. */
    simulate: (readOptions?: () => SwitchOptions) =>
      command(() => {
        const options = readOptions?.();
        if (live.value) live.value.selection.value = null;
        if (view.value === 'History') view.value = 'Timeline';
        return losses.start(options);
      }),
    setFaults: (readFaults: () => Faults, { reload = false } = {}) =>
      command(async () => {
        const askedAt = Date.now();
        await (reload ? client.reloadWithFaults(readFaults()) : client.setFaults(readFaults()));
        faultsSetAt.value = askedAt;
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
