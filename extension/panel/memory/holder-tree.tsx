import type { ComponentChildren } from 'preact';
import type { Holder } from '../../../renderer-core/log/holders.ts';
import type { Context } from '../../../renderer-core/log/session.ts';
import { formatBytes, formatCount, shortLocation } from '../../../renderer-core/log/wording/format.ts';
import { describeHoldings, signed } from '../../../renderer-core/log/wording/memory.ts';
import { mapped } from '../mapped-frames.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { Button, Checkbox, Empty } from '../ui/parts.tsx';
import { SourceLink, useOpenSource } from '../ui/stack.tsx';
import { type TreeRow, useTree } from '../ui/use-tree.ts';
import { type Moment, sitesAt } from './moments.ts';
import { useFolding, useHolders } from './use-holders.ts';

type Row = TreeRow<Holder>;

export function HolderName({ holder: { kind, name, via } }: { holder: Holder }) {
  const note = kind === 'library' ? 'library, with no call of yours' : via && `via ${via}`;
  return (
    <span title={note ? `${name} (${note})` : name}>
      {kind === 'call' || kind === 'library' ? <code>{name}</code> : name} {note && <span class="muted">{note}</span>}
    </span>
  );
}

function columnsFor(top: Holder[], objectsFirst: boolean, compares: boolean): Column<Row>[] {
  const total = top.reduce((sum, { change }) => sum + Math.abs(change), 0);
  const bar = ({ change }: Holder, text: string) => (
    <span class={change < 0 ? 'share freed' : 'share'} style={{ '--share': Math.abs(change) / (total || 1) }}>
      {text}
    </span>
  );
  const bytes = { width: 84, numeric: true };
  const objects = ({ node: { count, countChange } }: Row) =>
    countChange === 0 ? '' : compares ? signed(countChange, formatCount) : formatCount(count);
  return [
    { name: objectsFirst ? 'Label' : 'Function', grow: 2, cell: ({ node }: Row) => <HolderName holder={node} /> },
    compares && { ...bytes, name: 'Change', cell: ({ node }: Row) => bar(node, signed(node.change, formatBytes)) },
    {
      ...bytes,
      name: 'Size',
      optional: compares,
      cell: ({ node }: Row) => (compares ? formatBytes(node.bytes) : bar(node, formatBytes(node.bytes))),
    },
    { name: 'Objects', width: 62, numeric: true, optional: true, cell: objects },
    !objectsFirst && {
      name: 'What',
      grow: 1.5,
      optional: true,
      cell: ({ node }: Row) => (node.kind === 'objects' ? '' : describeHoldings(node, compares)),
    },
    {
      name: 'Source',
      keepsEnd: true,
      cell: ({ node: { frame } }: Row) => <SourceLink stack={frame && [frame]} inGrid />,
    },
  ].filter((column) => !!column) as Column<Row>[];
}

/** A library that was copied into a site looks like the site's own code, so the user can fold any file. */
function Folding({ selected }: { selected?: Holder }) {
  const [folded, setFolded] = useFolding();
  const frame = selected?.frame && mapped(selected.frame);
  return (
    <div class="actions end">
      {folded && frame && (
        <Button title={`Treat ${frame.url} as a library`} onClick={() => setFolded([...folded, frame.url])}>
          Fold {shortLocation(frame).replace(/:\d+$/, '')}
        </Button>
      )}
      <Checkbox checked={!!folded} onChange={() => setFolded(folded ? null : [])}>
        Fold libraries{folded?.length ? ` and ${formatCount(folded.length)} more` : ''}
      </Checkbox>
    </div>
  );
}

interface HolderTreeProps {
  label: string;
  contexts: Context[];
  at: Moment;
  since: Moment | null;
  objectsFirst: boolean;
  /** The controls for the moments. */
  children: ComponentChildren;
}

export function HolderTree({ label, contexts, at, since, objectsFirst, children }: HolderTreeProps) {
  const openSource = useOpenSource();
  const top = useHolders(sitesAt(contexts, at), since ? sitesAt(contexts, since) : undefined, objectsFirst);
  const tree = useTree(label, top);
  return (
    <>
      <div class="toolbar">
        {children}
        <Folding selected={tree.selected?.node} />
      </div>
      {top.length === 0 ? (
        <Empty title={since ? 'No difference' : 'Nothing to list'}>
          <p>
            {since
              ? 'Each caller holds as much at one moment as at the other.'
              : 'Textures, buffers and renderbuffers appear here, under the code that created them.'}
          </p>
        </Empty>
      ) : (
        <DataGrid
          label={label}
          columns={columnsFor(top, objectsFirst, !!since)}
          {...tree}
          onActivate={({ node: { frame } }) => openSource(frame && [frame])}
        />
      )}
    </>
  );
}
