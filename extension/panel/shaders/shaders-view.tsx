import { useMemo, useState } from 'preact/hooks';
import { type LinkedProgram, nameOf } from '../../../renderer-core/log/select.ts';
import type { Tone } from '../../../renderer-core/log/wording/cycles.ts';
import { formatCount, formatDuration, plural } from '../../../renderer-core/log/wording/format.ts';
import type { Run } from '../run.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { Checkbox, Empty, SearchBox, Status } from '../ui/parts.tsx';
import { Split } from '../ui/split.tsx';
import { ProgramDetail } from './program-detail.tsx';

function stateOf({ link, deleted }: LinkedProgram): [name: string, tone: Tone] {
  if (link.state === 'failed')
    return [link.shaders.every(({ compiled }) => compiled) ? 'Link error' : 'Compile error', 'bad'];
  if (link.state === 'interrupted') return ['Interrupted', 'neutral'];
  if (deleted) return ['Deleted', 'neutral'];
  return link.edited ? ['Edited', 'warning'] : ['Linked', 'good'];
}

const COLUMNS: Column<LinkedProgram>[] = [
  { name: 'Program', cell: nameOf, sortBy: (program) => nameOf(program).toLowerCase() },
  {
    name: 'State',
    width: '112px',
    cell(program) {
      const [name, tone] = stateOf(program);
      return <Status tone={tone}>{name}</Status>;
    },
    sortBy: (program) => stateOf(program)[0],
  },
  {
    name: 'Link time',
    width: '72px',
    numeric: true,
    cell: ({ link }) => formatDuration(link.linkMs),
    sortBy: ({ link }) => link.linkMs,
  },
  {
    name: 'Relinks',
    width: '62px',
    numeric: true,
    cell: ({ link }) => formatCount(Math.max(link.linkCount - 1, 0)),
    sortBy: ({ link }) => link.linkCount,
  },
];

/** Matches the text anywhere, in any case, without making a lower-case copy of every source. */
const patternFor = (text: string) => new RegExp(text.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');

const matches = (program: LinkedProgram, pattern: RegExp) =>
  pattern.test(nameOf(program)) || program.link.shaders.some(({ source }) => pattern.test(source));

/** Pages delete a program that failed straight away, and its errors are what the user came for. */
const isOfInterest = ({ deleted, link }: LinkedProgram) => !deleted || link.state === 'failed';

export function ShadersView({ run }: { run: Run }) {
  const [search, setSearch] = useState('');
  const [showDeleted, setShowDeleted] = useState(false);
  const [picked, setPicked] = useState<LinkedProgram>();
  const programs = run.programs.value;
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
    picked && rows.includes(picked) ? picked : (rows.find(({ link }) => link.state === 'failed') ?? rows.at(0));
  return (
    <Split share={40}>
      <div class="master">
        <div class="toolbar">
          <SearchBox label="Search names and source" value={search} onChange={setSearch} />
          <Checkbox checked={showDeleted} onChange={() => setShowDeleted(!showDeleted)}>
            Deleted
          </Checkbox>
          <span class="muted">{plural(rows.length, 'program')}</span>
        </div>
        <DataGrid label="Programs" columns={COLUMNS} rows={rows} selected={selected} onSelect={setPicked} />
      </div>
      {selected ? (
        <ProgramDetail key={`${selected.context.id} ${selected.id}`} program={selected} />
      ) : (
        <Empty title="No program matches">
          <p>Change the search, or include deleted programs.</p>
        </Empty>
      )}
    </Split>
  );
}
