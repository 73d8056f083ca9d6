export interface ColumnSize {
  /** In pixels. Columns without one share what is left. */
  width?: number;
  /** Its weight in that sharing. Default 1. */
  grow?: number;
  /** Left out where it would squeeze the others. The first ones have priority. */
  optional?: boolean;
}

/** For each unit of `grow`: the width below which optional columns go, and the one below which the grid scrolls. */
const READABLE = 110;
const LEAST = 72;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const needOf = ({ width, grow = 1 }: ColumnSize) => width ?? grow * READABLE;

/** The columns that fit in `room` pixels, each with its width. */
export function fitColumns<Column extends ColumnSize>(columns: Column[], room: number): (Column & { width: number })[] {
  let spare = room - sum(columns.filter(({ optional }) => !optional).map(needOf));
  const shown = columns.filter((column) => {
    if (!column.optional) return true;
    if (needOf(column) > spare) return false;
    spare -= needOf(column);
    return true;
  });
  const left = room - sum(shown.map(({ width = 0 }) => width));
  const unit = Math.max(left / sum(shown.map(({ width, grow = 1 }) => (width ? 0 : grow))), LEAST);
  return shown.map((column) => ({ ...column, width: column.width ?? Math.floor(unit * (column.grow ?? 1)) }));
}
