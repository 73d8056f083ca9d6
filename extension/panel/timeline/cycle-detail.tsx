import type { ResourceReport, ResourceState, VerdictReport } from '../../../renderer-core/log/events.ts';
import { gpuBefore, outcomeOf } from '../../../renderer-core/log/outcome.ts';
import { sortFindings } from '../../../renderer-core/log/select.ts';
import type { Cycle } from '../../../renderer-core/log/session.ts';
import { causeLine, firstChange, handOverWording } from '../../../renderer-core/log/wording/advice.ts';
import { CAUSES, headline, RESOURCE_STATES, STATUSES } from '../../../renderer-core/log/wording/cycles.ts';
import { formatCount, formatDuration, formatShare } from '../../../renderer-core/log/wording/format.ts';
import { contextName } from '../context-names.ts';
import { useSourceMaps } from '../mapped-frames.ts';
import { HeldThen } from '../memory/held-then.tsx';
import { Activities, Evidence } from '../ui/activities.tsx';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { FindingCard, placeOf } from '../ui/finding-card.tsx';
import { Icon } from '../ui/icons.tsx';
import { Advice, Facts, Section, ShortList, Status } from '../ui/parts.tsx';
import { RESOURCE_COLUMNS } from '../ui/resource-columns.tsx';
import { SourceLink, StackTrace, useOpenSource } from '../ui/stack.tsx';
import { formatInstant } from '../ui/time.ts';
import { GpuSection } from './gpu-table.tsx';

const STATE_NAMES = Object.keys(RESOURCE_STATES) as ResourceState[];

const RESOURCE_STATE: Column<ResourceReport> = {
  name: 'State',
  width: 104,
  cell: ({ state, ageMs }) => (
    <Status tone={RESOURCE_STATES[state].tone}>
      {state}
      {ageMs === undefined ? '' : ` by ${formatDuration(ageMs)}`}
    </Status>
  ),
  sortBy: ({ state }) => -STATE_NAMES.indexOf(state),
};

/** The first thing on show: what happened, why, and what to do about it. */
function Answer({ cycle }: { cycle: Cycle }) {
  useSourceMaps();
  const outcome = outcomeOf(cycle);
  const { tone } = STATUSES[outcome.status];
  const { advice, finding } = firstChange(cycle);
  const place = finding && placeOf(finding);
  // The layer's recovery has its own colour and icon, so that nobody takes it for the page's.
  const byLayer = outcome.by === 'layer' && tone === 'good';
  return (
    <header class={`answer ${byLayer ? 'shield' : tone}`}>
      <h2 aria-live="polite">
        <Icon name={byLayer ? 'shield' : tone} />
        {headline(outcome)}
      </h2>
      <Facts
        facts={{
          'What happened': outcome.verdict?.reason,
          'Why it was lost': causeLine(cycle),
          'Handed over': handOverWording(cycle)?.title,
          'What to change': <Advice text={advice} />,
          Where: place && <SourceLink stack={place} />,
        }}
      />
    </header>
  );
}

function Thumbnail({ caption, source }: { caption: string; source?: string }) {
  return (
    <figure class="thumbnail">
      {source ? <img src={source} alt={`The canvas ${caption.toLowerCase()} the loss`} /> : <div>No picture</div>}
      <figcaption>{caption}</figcaption>
    </figure>
  );
}

function Measurements({ cycle }: { cycle: Cycle }) {
  const { restored, context, number, time } = cycle;
  const { verdict, by } = outcomeOf(cycle);
  const { before, after, firstGoodFrameMs, difference } = verdict ?? {};
  const motionNote = difference && verdict?.verdict === 'recovered' ? ', motion included' : '';
  return (
    <div class="section measurements">
      {(before || after) && (
        <div class="thumbnails">
          <Thumbnail caption="Before" source={before} />
          <Thumbnail caption="After" source={after} />
        </div>
      )}
      <Facts
        facts={{
          Context: `${contextName(context)}, cycle ${number}`,
          'Lost at': formatInstant(time),
          Outage: restored && formatDuration(restored.outageMs),
          Rebuild: restored && by === 'layer' && formatDuration(restored.rebuildMs),
          'First good frame': firstGoodFrameMs !== undefined && `${formatDuration(firstGoodFrameMs)} after restore`,
          'Pixels changed': difference !== undefined && formatShare(difference) + motionNote,
        }}
      />
    </div>
  );
}

function Resources({ verdict: { counts, resources } }: { verdict: VerdictReport }) {
  const openSource = useOpenSource();
  const present = STATE_NAMES.filter((state) => counts[state] > 0);
  const total = present.reduce((sum, state) => sum + counts[state], 0);
  if (total === 0 && resources.length === 0) return null;
  return (
    <Section title="Resources">
      <p class="actions">
        {present.map((state) => (
          <span key={state} title={RESOURCE_STATES[state].meaning}>
            <Status tone={RESOURCE_STATES[state].tone}>
              {formatCount(counts[state])} {state}
            </Status>
          </span>
        ))}
        {resources.length > 0 && total > resources.length && (
          <span class="muted">The worst {resources.length} are listed.</span>
        )}
      </p>
      {resources.length > 0 && (
        <DataGrid
          label="Resources"
          columns={[RESOURCE_STATE, ...RESOURCE_COLUMNS]}
          rows={resources}
          onActivate={({ stack }) => openSource(stack)}
        />
      )}
    </Section>
  );
}

export function CycleDetail({ cycle }: { cycle: Cycle }) {
  const { context, diagnosis, lost, handOver, restored, findings } = cycle;
  const { verdict } = outcomeOf(cycle);
  return (
    <>
      <Answer cycle={cycle} />
      <Measurements cycle={cycle} />
      {handOver && (
        <Section title="Handed over to the page">
          <p>{handOver.detail}</p>
          <p class="muted">
            <Advice text={handOverWording(cycle)?.advice ?? ''} />
          </p>
        </Section>
      )}
      {findings.size > 0 && (
        <Section title="Findings">
          <ShortList items={sortFindings(findings)}>{(finding) => <FindingCard finding={finding} />}</ShortList>
        </Section>
      )}
      {diagnosis && (
        <Section title={`Cause: ${causeLine(cycle)}`}>
          <Evidence lines={diagnosis.evidence} />
          <StackTrace label="Called from" stack={lost?.stack} />
          <p class="muted">
            <Advice text={CAUSES[diagnosis.cause].advice} />
          </p>
        </Section>
      )}
      {lost && lost.cause !== 'simulated' && lost.cause !== 'deliberate' && <HeldThen context={context} event={lost} />}
      {lost && lost.preceding.length > 0 && (
        <Section title="Just before the loss">
          <Activities activities={lost.preceding} time={lost.time} />
        </Section>
      )}
      {verdict && <Resources verdict={verdict} />}
      <GpuSection before={gpuBefore(context, cycle.number)} after={restored?.gpu} />
    </>
  );
}
