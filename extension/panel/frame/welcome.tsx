import { siteIdOf } from '../../sites.ts';
import { useStore } from '../store.ts';
import { Notice } from '../ui/notice.tsx';
import { Button, Empty } from '../ui/parts.tsx';
import { PreviousLoad } from '../ui/previous-load.tsx';
import { useLasting } from '../ui/time.ts';

function HowToStart() {
  const { client, setMode } = useStore();
  const site = client.site.value;
  if (site === undefined) return null;
  if (site === null) {
    return (
      <Empty title="GPU Vitals cannot run on this page">
        <p>Go to a web page that uses WebGL or WebGPU. You can still import a log, or open a session from History.</p>
      </Empty>
    );
  }
  if (site.settings) {
    return (
      <Empty title="Waiting for the page">
        <p>GPU Vitals must be in the page before its first script. If the page has already loaded, reload it.</p>
        <Button kind="primary" onClick={() => client.reload()}>
          Reload page
        </Button>
        <PreviousLoad matches={({ url }) => siteIdOf(url) === site.id} />
      </Empty>
    );
  }
  return (
    <Empty title="Find out why a canvas goes black">
      <p>
        GPU Vitals is off for <b>{site.id}</b>. Choose a mode, and the page reloads with it.
      </p>
      <div class="choices">
        <div class="choice">
          <Button kind="primary" onClick={() => setMode('observe')}>
            Observe this site
          </Button>
          <p>Changes nothing. Shows why a context was lost, and whether the page's own recovery works.</p>
        </div>
        <div class="choice">
          <Button onClick={() => setMode('protect')}>Protect this site</Button>
          <p>Also rebuilds lost contexts, unnoticed by the page, and lets you edit shaders live.</p>
        </div>
      </div>
    </Empty>
  );
}

/** Stands in for the views while there is no session, and says how to get one. */
export function Welcome() {
  const { ended, show } = useStore();
  const run = ended.value;
  const gone = useLasting(!!run?.contexts.value.length);
  return (
    <>
      {gone && (
        <Notice tone="warning" action={<Button onClick={() => show(run)}>Show its session</Button>}>
          <b>No longer monitored:</b> {run?.url} has crashed, or the tab has left or reloaded it.
        </Notice>
      )}
      <HowToStart />
    </>
  );
}
