import { computed, signal } from '@preact/signals';
import * as v from 'valibot';
import browser from 'webextension-polyfill';
import { FAULTS_AT_START } from '../../injected/transport/protocol.ts';
import { LIMITS } from '../../renderer-core/log/limits.ts';
import { uniformsSchema } from '../../renderer-core/log/schema.ts';
import { scrubUrl } from '../../renderer-core/log/scrub.ts';
import { describeFailure, HistoryStore } from '../history/store.ts';
import { HISTORY } from '../limits.ts';
import type { Command } from '../messages.ts';
import type { History, PanelClient } from '../panel-client.ts';
import { originOf } from '../sites.ts';
import { ask, obtainPermission } from './ask.ts';
import { withoutRepeats } from './feed.ts';
import { watchInspectedPage } from './inspected-page.ts';
import { LiveSession } from './live.ts';

const HISTORY_REFRESH_MS = 500;

const editResultSchema = v.variant('ok', [
  v.object({ ok: v.literal(true) }),
  v.object({
    ok: v.literal(false),
    stage: v.optional(v.picklist(['vertex', 'fragment'])),
    log: v.pipe(v.string(), v.maxLength(LIMITS.text)),
  }),
]);

function checked<T>(schema: v.GenericSchema<T>, answer: unknown): T {
  const result = v.safeParse(schema, answer);
  if (!result.success) throw new Error('The page gave an answer that is not valid.');
  return result.output;
}

function storageFailed(error: unknown): never {
  throw new Error(describeFailure(error));
}

export function createPanelClient(): PanelClient {
  const { tabId } = browser.devtools.inspectedWindow;
  const store = new HistoryStore();
  const live = new LiveSession(tabId, store);
  const history = signal<History>({ sessions: [], usedBytes: 0, capBytes: HISTORY.total.bytes, deletedForRoom: 0 });
  const readProblem = signal<string | null>(null);
  const command = (command: Command) => ask({ type: 'command', tabId, command });
  const reload = () => void browser.devtools.inspectedWindow.reload({});

  async function refreshHistory(): Promise<void> {
    try {
      history.value = await store.list();
      readProblem.value = null;
    } catch (error) {
      readProblem.value = describeFailure(error);
    }
  }

  async function changeHistory<T>(change: Promise<T>): Promise<T> {
    const result = await change.catch(storageFailed);
    await refreshHistory();
    return result;
  }

  let refreshDue = false;
  store.onChange(() => {
    if (refreshDue) return;
    refreshDue = true;
    setTimeout(() => {
      refreshDue = false;
      refreshHistory();
    }, HISTORY_REFRESH_MS);
  });
  refreshHistory();

  const { sitesOn, ...inspectedPage } = watchInspectedPage();
  return {
    ...inspectedPage,
    connected: live.connected,
    storageProblem: computed(() => live.storageProblem.value ?? readProblem.value),
    history,

    async enable(siteId, settings) {
      // Firefox gives a panel no `permissions`; there the background opens a page that asks.
      if (browser.permissions) await obtainPermission(siteId);
      await ask({ type: 'enable', tabId, siteId, settings });
    },
    async disable(siteId) {
      await ask({ type: 'disable', siteId });
      reload();
    },
    reload,
    watch: (listener) => live.feed.watch(listener),

    async simulateGpuSwitch(options = {}) {
      await command({ name: 'simulateGpuSwitch', contextId: options.contextId, options });
    },
    async stopGpuSwitch() {
      await command({ name: 'stopGpuSwitch' });
    },
    async setFaults(faults) {
      await command({ name: 'setFaults', faults });
    },
    async reloadWithFaults(faults) {
      const arming = { faults, sites: sitesOn.value };
      await command({ name: 'armAfterReload', ...arming });
      const injectedScript = `globalThis[Symbol.for('${FAULTS_AT_START}')] = ${JSON.stringify(arming)};`;
      void browser.devtools.inspectedWindow.reload({ injectedScript });
    },
    async reloadFrame(realm, faults) {
      await command({ name: 'reloadFrame', realm, faults, sites: sitesOn.value });
    },
    highlight(canvasOf) {
      command({ name: 'highlight', canvasOf }).catch(() => {});
    },
    uniforms: async (contextId, programId) =>
      checked(uniformsSchema, await command({ name: 'uniforms', contextId, programId })),
    editProgram: async (contextId, programId, sources) =>
      checked(editResultSchema, await command({ name: 'editProgram', contextId, programId, sources })),

    async openSession(id) {
      const stored = await store.read(id).catch(storageFailed);
      if (!stored) throw new Error('That session is no longer in history.');
      const { log, gap } = stored;
      return { ...log, events: log.events.filter(withoutRepeats()).concat(gap ?? []) };
    },
    deleteSessions: (ids) => changeHistory(store.delete(...ids)),
    importLog({ url, startedAt, events }) {
      const session = { id: crypto.randomUUID(), site: originOf(url) || 'unknown', url: scrubUrl(url), startedAt };
      return changeHistory(store.import(session, events));
    },
  };
}
