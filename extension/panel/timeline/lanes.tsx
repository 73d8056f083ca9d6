import { useMemo } from 'preact/hooks';
import { type ContextState, placesTaken, stateOf } from '../../../renderer-core/log/outcome.ts';
import { contextsIn, incidentsOf, realmsOf } from '../../../renderer-core/log/select.ts';
import type { Context, Cycle, Realm } from '../../../renderer-core/log/session.ts';
import { formatCount } from '../../../renderer-core/log/wording/format.ts';
import { contextName } from '../context-names.ts';
import { type Run, spanOf } from '../run.ts';
import { useStore } from '../store.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { narrow } from '../ui/room.ts';
import { formatClock, useNow } from '../ui/time.ts';
import { type Stretch, stretchesOf, thinOut } from './stretches.ts';

type Span = ReturnType<typeof spanOf>;
/** A frame's heading, or one of its contexts. */
type Lane = Realm | Context;

const SLOTS_PER_LANE = 150;
/** From this share of the browser's limit, the count is a warning. */
const NEAR_LIMIT = 0.75;
const REALM_KINDS = { page: 'Page', frame: 'Frame', worker: 'Worker' };
const STATES: Record<ContextState, string> = { alive: 'Alive', lost: 'Lost', released: 'Released', collected: 'Gone' };
const STRETCHES: Record<Stretch['kind'], string> = {
  lost: 'Lost',
  rebuilding: 'Rebuilding',
  damaged: 'Back, with a wrong picture',
  released: 'Released',
};

/** A saved session tells only how things last stood. */
export const stateName = (context: Context, live: boolean): string =>
  !live && stateOf(context) === 'alive' ? 'Was alive' : STATES[stateOf(context)];

const isContext = (lane: Lane): lane is Context => 'realm' in lane;

function Track({ context, span: { start, end }, selected }: { context: Context; span: Span; selected?: Cycle }) {
  const { reveal, revealIncident } = useStore();
  const share = (time: number) => (time - start) / (end - start);
  const slot = (time: number) => Math.floor(share(time) * SLOTS_PER_LANE);
  const place = (from: number, to: number) => ({
    left: `${share(from) * 100}%`,
    width: `${(share(to) - share(from)) * 100}%`,
  });
  const stretches = thinOut(stretchesOf(context, end), (stretch) =>
    stretch.cycle === selected ? stretch : `${stretch.kind} ${slot(stretch.from)}`,
  );
  const incidents = thinOut(incidentsOf([context]), ({ event }) => slot(event.time));
  return (
    <div class="track">
      <span class="stretch alive" style={place(context.firstTime, context.collected?.time ?? end)} />
      {stretches.map(({ kind, from, to, cycle }) => (
        <button
          key={`${kind} ${cycle.number}`}
          type="button"
          tabIndex={-1}
          class={`stretch ${kind} ${cycle === selected ? 'current' : ''}`}
          style={place(from, to)}
          title={`Cycle ${cycle.number}: ${STRETCHES[kind]}`}
          onClick={(event) => {
            event.stopPropagation();
            reveal(cycle);
          }}
        />
      ))}
      {incidents.map((incident) => (
        <button
          key={incident.event.seq}
          type="button"
          tabIndex={-1}
          class="mark out-of-memory"
          style={{ left: place(incident.event.time, incident.event.time).left }}
          title={`Out of memory at ${formatClock(incident.event.time)}`}
          onClick={() => revealIncident(incident)}
        />
      ))}
    </div>
  );
}

/** With little room, the count leaves it to the URL until it matters. */
function RealmLine({ realm: { info }, alive }: { realm: Realm; alive: number }) {
  const isNearLimit = !!info && alive >= info.contextLimit * NEAR_LIMIT;
  return (
    <div class="realm-line">
      <span class="keeps-end" title={info?.url}>
        <bdi>{info?.url}</bdi>
      </span>
      {info && (isNearLimit || !narrow.value) && (
        <span
          class={isNearLimit ? 'near-limit' : undefined}
          title="Live contexts, against the browser's limit. Frames of one origin share it."
        >
          {formatCount(alive)} of {formatCount(info.contextLimit)} contexts
        </span>
      )}
    </div>
  );
}

function Axis({ start, end }: Span) {
  return (
    <div class="axis">
      <span>{formatClock(start)}</span>
      <span>{formatClock(end)}</span>
    </div>
  );
}

function Legend() {
  return (
    <ul class="legend" aria-label="Key to the lanes">
      <li class="alive">Alive</li>
      <li class="lost">Lost</li>
      <li class="rebuilding">Rebuilding</li>
      <li class="damaged">Wrong picture</li>
      <li class="out-of-memory">Out of memory</li>
    </ul>
  );
}

interface LanesProps {
  run: Run;
  current: Context;
  cycle?: Cycle;
  onHover(context?: Context): void;
}

export function Lanes({ run, current, cycle, onHover }: LanesProps) {
  const { inControl, reveal } = useStore();
  const span = spanOf(run, useNow(inControl.value));
  const lanes = useMemo(
    () => realmsOf(run.session).flatMap((realm): Lane[] => (realm.contexts.size ? [realm, ...contextsIn(realm)] : [])),
    [run.contexts.value],
  );

  /** A heading has nothing to show, so the selection passes over it in the direction that it was moving. */
  function select(lane: Lane) {
    if (isContext(lane)) return reveal(lane);
    const index = lanes.indexOf(lane);
    const movingUp = index > 0 && lanes[index + 1] === current;
    select(lanes[index + (movingUp ? -1 : 1)]);
  }

  const columns: Column<Lane>[] = [
    {
      name: 'Context',
      cell: (lane) => (isContext(lane) ? contextName(lane) : REALM_KINDS[lane.info?.kind ?? 'frame']),
    },
    { name: 'State', width: 72, cell: (lane) => isContext(lane) && stateName(lane, inControl.value) },
    {
      name: 'Time',
      grow: narrow.value ? 1 : 2,
      header: <Axis {...span} />,
      cell: (lane) =>
        isContext(lane) ? (
          <Track context={lane} span={span} selected={cycle} />
        ) : (
          <RealmLine realm={lane} alive={placesTaken(run.session, lane)} />
        ),
    },
  ];
  return (
    <div class="lanes">
      <DataGrid
        label="Contexts"
        columns={columns}
        rows={lanes}
        selected={current}
        onSelect={select}
        onActivate={select}
        onHover={(lane) => onHover(lane && isContext(lane) ? lane : undefined)}
        rowClass={(lane) => (isContext(lane) ? 'lane' : 'group')}
      />
      <Legend />
    </div>
  );
}
