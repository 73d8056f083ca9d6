import { signal } from '@preact/signals';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import type { LinkedProgram } from '../../../renderer-core/log/select.ts';
import { formatCount, formatDuration, plural } from '../../../renderer-core/log/wording/format.ts';
import { contextName } from '../context-names.ts';
import type { Run } from '../run.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { Checkbox, Empty, SearchBox, Status } from '../ui/parts.tsx';
import { Subject, usePlace, usePreference } from '../ui/place.ts';
import { Split } from '../ui/split.tsx';
import type { ProgramProps } from './editing.tsx';
import { lastFinalLoss, PROGRAM_STATES, type ProgramState, programName, programState } from './program-state.ts';

const loaded = signal<typeof import('./program-detail.tsx') | undefined>(undefined);

/** The editor is most of the panel's code, so it is loaded when it is first shown. */
function ProgramDetail(props: ProgramProps) {
  useLayoutEffect(() => {
    import('./program-detail.tsx').then((module) => {
      loaded.value = module;
    });
  }, []);
  return loaded.value ? <loaded.value.ProgramDetail {...props} /> : <div />;
}

type StateOf = (program: LinkedProgram) => ProgramState;

const columnsFor = (stateOf: StateOf, manyContexts: boolean): Column<LinkedProgram>[] => [
  { name: 'Program', grow: 1.6, cell: programName, sortBy: (program) => programName(program).toLowerCase() },
  {
    name: 'State',
    width: 112,
    cell(program) {
      const { name, tone } = PROGRAM_STATES[stateOf(program)];
      return <Status tone={tone}>{name}</Status>;
    },
    sortBy: stateOf,
  },
  ...(manyContexts ? [{ name: 'Context', optional: true, cell: ownerName, sortBy: ownerName }] : []),
  {
    name: 'Link time',
    width: 72,
    numeric: true,
    optional: true,
    cell: ({ link }) => formatDuration(link.linkMs),
    sortBy: ({ link }) => link.linkMs,
  },
  {
    name: 'Relinks',
    width: 62,
    numeric: true,
    optional: true,
    cell: ({ link }) => formatCount(Math.max(link.linkCount - 1, 0)),
    sortBy: ({ link }) => link.linkCount,
  },
];

const ownerName = ({ context }: LinkedProgram) => contextName(context);

/** Matches the text anywhere, in any case, without making a lower-case copy of every source. */
const patternFor = (text: string) => new RegExp(text.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');

const matches = (program: LinkedProgram, pattern: RegExp) =>
  pattern.test(programName(program)) || program.link.shaders.some(({ source }) => pattern.test(source));

/** Pages delete a program that failed straight away, and its errors are what the user came for. */
const isOfInterest = ({ deleted, link }: LinkedProgram) => !deleted || link.state === 'failed';

export function ShadersView({ run }: { run: Run }) {
  const [search, setSearch] = usePreference('program search', '');
  const [showDeleted, setShowDeleted] = usePreference('deleted programs', false);
  const [picked, setPicked] = usePlace<LinkedProgram | null>('program', null);
  const programs = run.programs.value;
  const contexts = run.contexts.value;
  const stateOf = useMemo((): StateOf => {
    const finalLosses = new Map(contexts.map((context) => [context, lastFinalLoss(context)]));
    return (program) => programState(program, finalLosses.get(program.context) ?? 0);
  }, [contexts]);
  const rows = useMemo(() => {
    const pattern = patternFor(search);
    return programs.filter((program) => (showDeleted || isOfInterest(program)) && matches(program, pattern));
  }, [programs, search, showDeleted]);

  if (programs.length === 0) {
    return (
      <Empty title="No shaders so far">
        <p>
          A program appears here once the page links it. Name it with <code>#define SHADER_NAME</code> in its source.
        </p>
      </Empty>
    );
  }
  const selected =
    picked && rows.includes(picked)
      ? picked
      : (rows.find(({ link }) => link.state === 'failed') ??
        rows.find((program) => stateOf(program) !== 'lost') ??
        rows.at(0));
  return (
    <Split name="the programs" share={36} stackedShare={30}>
      <div class="master">
        <div class="toolbar">
          <SearchBox label="Search names and source" value={search} onChange={setSearch} />
          <Checkbox checked={showDeleted} onChange={() => setShowDeleted(!showDeleted)}>
            Deleted
          </Checkbox>
          <span class="muted">{plural(rows.length, 'program')}</span>
        </div>
        <DataGrid
          label="Programs"
          columns={columnsFor(stateOf, contexts.length > 1)}
          rows={rows}
          selected={selected}
          onSelect={setPicked}
        />
      </div>
      {selected ? (
        <Subject.Provider value={selected}>
          <ProgramDetail
            key={`${selected.context.id} ${selected.id}`}
            program={selected}
            state={stateOf(selected)}
            sought={search.trim()}
            onEdit={() => setPicked(selected)}
          />
        </Subject.Provider>
      ) : (
        <Empty title="No program matches">
          <p>Change the search, or include deleted programs.</p>
        </Empty>
      )}
    </Split>
  );
}
