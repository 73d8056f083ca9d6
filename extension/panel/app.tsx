import type { ComponentType } from 'preact';
import { useState } from 'preact/hooks';
import { FaultsPane } from './faults/faults-pane.tsx';
import { Notices } from './frame/notices.tsx';
import { Toolbar } from './frame/toolbar.tsx';
import { Welcome } from './frame/welcome.tsx';
import { HistoryView } from './history/history-view.tsx';
import { MemoryView } from './memory/memory-view.tsx';
import type { Run } from './run.ts';
import { ShadersView } from './shaders/shaders-view.tsx';
import { type Store, StoreContext, useStore, VIEWS, type View } from './store.ts';
import { TimelineView } from './timeline/timeline-view.tsx';
import { Subject } from './ui/place.ts';
import { Tabs } from './ui/tabs.tsx';
import { EventsView } from './views/events-view.tsx';
import { findingGroupsOf } from './views/finding-groups.ts';
import { FindingsView } from './views/findings-view.tsx';

const SESSION_VIEWS: Record<Exclude<View, 'History'>, ComponentType<{ run: Run }>> = {
  Timeline: TimelineView,
  Findings: FindingsView,
  Shaders: ShadersView,
  Memory: MemoryView,
  Events: EventsView,
};

function CurrentView() {
  const { view, shown } = useStore();
  if (view.value === 'History') return <HistoryView />;
  const SessionView = SESSION_VIEWS[view.value];
  if (!shown.value) return <Welcome />;
  return (
    <Subject.Provider value={shown.value}>
      <SessionView key={shown.value.id} run={shown.value} />
    </Subject.Provider>
  );
}

function Views() {
  const { view, shown } = useStore();
  const run = shown.value;
  return (
    <Tabs
      label="Views"
      names={VIEWS}
      counts={{
        Findings: run ? findingGroupsOf(run).length : 0,
        Shaders: run?.programs.value.filter(({ link }) => link.state === 'failed').length,
      }}
      selected={view.value}
      onSelect={(name) => {
        view.value = name;
      }}
    >
      <CurrentView />
    </Tabs>
  );
}

export function App({ store }: { store: Store }) {
  const [faultsOpen, setFaultsOpen] = useState(false);
  const importDropped = (event: DragEvent) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    store.importFile(file);
  };
  const allowFiles = (event: DragEvent) => event.dataTransfer?.types.includes('Files') && event.preventDefault();
  return (
    <StoreContext.Provider value={store}>
      <main class="app" onDragOver={allowFiles} onDrop={importDropped}>
        <h1 class="visually-hidden">GPU Vitals</h1>
        <Toolbar faultsOpen={faultsOpen} onToggleFaults={() => setFaultsOpen(!faultsOpen)} />
        <Notices />
        <div class="workspace">
          <FaultsPane open={faultsOpen} />
          <Views />
        </div>
      </main>
    </StoreContext.Provider>
  );
}
