import { formatCount } from '../../renderer-core/log/wording/format.ts';
import { printable } from '../report/printable.ts';
import type { Summary } from './summarize.ts';
import { type Row, shareOf } from './tally.ts';
import { formatRate, headlines, OUTCOME_TITLES, outcomesSeen, sourceLine, tablesOf, warnings } from './wording.ts';

const MOST_ROWS = 15;

/** Figures come first and the name last, so a long name needs no cutting and no line starts with a report's text. */
function aligned(rows: string[][]): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (cell: string, column: number) => (column < widths.length - 1 ? cell.padStart(widths[column]) : cell);
  return rows.map((row) => `  ${row.map(pad).join('  ')}`);
}

export function summaryText(summary: Summary): string {
  const { outcomes, incidents } = summary.total;
  const columns: [string, (row: Row) => string][] = [
    ['Visits', (row) => formatCount(row.visits)],
    ['With incident', (row) => formatRate(row.incidentShare)],
    ['Incidents', (row) => formatCount(row.incidents)],
    ['Recovered', (row) => formatRate(row.recoveredShare)],
  ];
  // It is the best that `gpu-vitals/monitor` can say.
  if (outcomes.restored) columns.push(['Restored', (row) => formatRate(shareOf(row.outcomes.restored, row.incidents))]);

  const byOutcome = outcomesSeen(summary).map((outcome) => [
    formatCount(outcomes[outcome]),
    formatRate(outcomes[outcome] / incidents),
    OUTCOME_TITLES[outcome],
  ]);
  const blocks = [
    [sourceLine(summary), ...headlines(summary)],
    incidents ? aligned([['Incidents', 'Share', 'Outcome'], ...byOutcome]) : [],
    ...tablesOf(summary, MOST_ROWS).map(({ title, rows }) =>
      aligned([
        [...columns.map(([heading]) => heading), title],
        ...rows.map((row) => [...columns.map(([, cell]) => cell(row)), row.name]),
      ]),
    ),
    warnings(summary),
  ];
  return blocks.flatMap((lines) => (lines.length ? lines.map(printable).join('\n') : [])).join('\n\n');
}
