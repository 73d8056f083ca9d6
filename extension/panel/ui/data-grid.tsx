import type { ComponentChildren } from 'preact';
import { useContext, useId, useLayoutEffect, useMemo } from 'preact/hooks';
import { type ColumnSize, fitColumns } from './fit-columns.ts';
import { Icon } from './icons.tsx';
import { kept, Subject, usePlace, usePreference } from './place.ts';
import type { Branch } from './use-tree.ts';
import { useVisibleRows } from './use-visible-rows.ts';

const ROW_HEIGHT = 22;

export interface Column<Row> extends ColumnSize {
  name: string;
  /** Shown in the header in place of the name. */
  header?: ComponentChildren;
  numeric?: boolean;
  /** Cuts a long text at its start, as a file's name and line need. */
  keepsEnd?: boolean;
  cell(row: Row): ComponentChildren;
  sortBy?(row: Row): string | number;
}

interface Sort {
  name: string;
  descending: boolean;
}

interface GridProps<Row> {
  /** Also names its order, selection and scroll, which are kept. */
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  initialSort?: Sort;
  /** What identifies a row when its object is replaced. Default: the object. */
  keyOf?(row: Row): unknown;
  /** Leave out both to let the grid keep its own selection. */
  selected?: Row;
  onSelect?(row: NoInfer<Row>): void;
  /** On Enter or a double click. */
  onActivate?(row: Row): void;
  onHover?(row: Row | null): void;
  rowClass?(row: Row): string | undefined;
  /** Makes it a tree, whose rows the left and right arrow keys close and open. */
  branchOf?(row: Row): Branch<Row>;
}

function sortRows<Row>(rows: readonly Row[], sortBy: Column<Row>['sortBy'], descending?: boolean): readonly Row[] {
  if (!sortBy) return rows;
  const direction = descending ? -1 : 1;
  return rows
    .map((row) => ({ row, key: sortBy(row) }))
    .sort((a, b) => direction * (Number(a.key > b.key) - Number(a.key < b.key)))
    .map(({ row }) => row);
}

const cellClass = ({ numeric, keepsEnd }: Pick<Column<never>, 'numeric' | 'keepsEnd'>) =>
  [numeric && 'numeric', keepsEnd && 'keeps-end'].filter(Boolean).join(' ');

function Header<Row>({ column, sort, onSort }: { column: Column<Row>; sort?: Sort; onSort(sort: Sort): void }) {
  const { name, header, width, numeric = false, sortBy } = column;
  const current = sort?.name === name ? sort : undefined;
  return (
    <th
      scope="col"
      class={cellClass({ numeric })}
      style={{ width: `${width}px` }}
      aria-sort={current && (current.descending ? 'descending' : 'ascending')}
    >
      {sortBy ? (
        <button type="button" onClick={() => onSort({ name, descending: current ? !current.descending : numeric })}>
          {name}
        </button>
      ) : (
        (header ?? name)
      )}
    </th>
  );
}

function Twisty({ level, open, toggle }: Branch<unknown>) {
  return (
    // The row says whether it is open, and the arrow keys do what a click here does.
    <span
      class="twisty"
      aria-hidden="true"
      style={{ '--level': level }}
      onClick={open === undefined ? undefined : toggle}
      onDblClick={(event) => event.stopPropagation()}
    >
      {open !== undefined && <Icon name={open ? 'open' : 'closed'} />}
    </span>
  );
}

/** A sortable table that renders only the rows in view, and is one tab stop with the arrow keys inside it. */
export function DataGrid<Row>(props: GridProps<Row>) {
  const { label, keyOf = (row) => row, onActivate, onHover, rowClass, branchOf } = props;
  const id = useId();
  const [sort, setSort] = usePreference(`${label} order`, props.initialSort);
  const [ownSelection, setOwnSelection] = usePlace<Row | undefined>(`${label} selection`, undefined);
  const { selected = ownSelection, onSelect = setOwnSelection } = props;

  const sortBy = props.columns.find(({ name }) => name === sort?.name)?.sortBy;
  const rows = useMemo(() => sortRows(props.rows, sortBy, sort?.descending), [props.rows, sortBy, sort]);
  const selectedKey = selected === undefined ? undefined : keyOf(selected);
  const index = useMemo(() => rows.findIndex((row) => keyOf(row) === selectedKey), [rows, selectedKey]);
  const { scroller, first, end, pageRows, width } = useVisibleRows(rows.length, ROW_HEIGHT, label);
  const columns = fitColumns(props.columns, width);
  const revealed = kept(useContext(Subject), `${label} revealed`, () => ({ key: undefined as unknown, pageRows: 0 }));

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || index < 0 || pageRows === 0) return;
    // A user who scrolled away from the selection and comes back to the view finds the scroll as it was.
    if (revealed.key === selectedKey && revealed.pageRows === pageRows) return;
    Object.assign(revealed, { key: selectedKey, pageRows });
    // The sticky header covers one row's worth of the view.
    const lowest = (index + 2) * ROW_HEIGHT - element.clientHeight;
    element.scrollTop = Math.min(Math.max(element.scrollTop, lowest), index * ROW_HEIGHT);
  }, [selectedKey, pageRows]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget) return;
    if (event.key === 'Enter' && index >= 0) return onActivate?.(rows[index]);
    const branch = index >= 0 && branchOf?.(rows[index]);
    if (branch && (event.key === 'ArrowLeft' || event.key === 'ArrowRight')) {
      event.preventDefault();
      const inwards = event.key === 'ArrowRight';
      if (branch.open === !inwards) return branch.toggle();
      const next = inwards ? branch.open && rows[index + 1] : branch.parent;
      return next ? onSelect(next) : undefined;
    }
    const page = Math.max(pageRows - 2, 1);
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[
      event.key
    ];
    if (step === undefined || rows.length === 0) return;
    event.preventDefault();
    const row = rows[Math.min(Math.max(index + step, 0), rows.length - 1)];
    onSelect(row);
    onHover?.(row);
  }

  return (
    <div class="grid" ref={scroller} style={{ '--row': `${ROW_HEIGHT}px`, '--rows': rows.length }}>
      {/* biome-ignore lint/a11y/useAriaPropsSupportedByRole: both of its roles do support them */}
      <table
        role={branchOf ? 'treegrid' : 'grid'}
        tabIndex={0}
        aria-label={label}
        aria-rowcount={rows.length + 1}
        aria-activedescendant={index >= first && index < end ? `${id}-${index}` : undefined}
        onKeyDown={onKeyDown}
        onPointerLeave={() => onHover?.(null)}
        onBlur={() => onHover?.(null)}
      >
        <thead>
          <tr aria-rowindex={1}>
            {columns.map((column) => (
              <Header key={column.name} column={column} sort={sort} onSort={setSort} />
            ))}
          </tr>
        </thead>
        <tbody style={{ '--above': first, '--below': rows.length - end }}>
          {rows.slice(first, end).map((row, offset) => (
            <tr
              key={first + offset}
              id={`${id}-${first + offset}`}
              class={rowClass?.(row)}
              aria-rowindex={first + offset + 2}
              aria-selected={first + offset === index}
              aria-level={branchOf?.(row).level}
              aria-expanded={branchOf?.(row).open}
              onClick={() => onSelect(row)}
              onDblClick={() => onActivate?.(row)}
              onPointerEnter={() => onHover?.(row)}
            >
              {columns.map((column) => {
                const content = column.cell(row);
                return (
                  <td
                    key={column.name}
                    class={cellClass(column)}
                    title={typeof content === 'string' ? content : undefined}
                  >
                    {branchOf && column === columns[0] && <Twisty {...branchOf(row)} />}
                    {content}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
