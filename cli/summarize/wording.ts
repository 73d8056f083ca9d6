/** What the terminal and the page both say of a summary. */
import type { Cause } from '../../renderer-core/log/events.ts';
import { OUTCOMES } from '../../renderer-core/log/fleet/schema.ts';
import type { IncidentOutcome } from '../../renderer-core/log/fleet/types.ts';
import { CAUSES } from '../../renderer-core/log/wording/cycles.ts';
import { formatCount, formatShare, plural } from '../../renderer-core/log/wording/format.ts';
import type { Summary } from './summarize.ts';
import { type Row, shortened } from './tally.ts';

export const OUTCOME_TITLES: Record<IncidentOutcome, string> = {
  recovered: 'Recovered',
  restored: 'Restored, picture not judged',
  survived: 'Out of memory, no loss',
  partly: 'Partly recovered',
  failed: 'Not recovered',
  killed: 'Killed the tab',
  interrupted: 'Page left first',
  unknown: 'Cannot tell',
};

/** A real fleet's rates are small, so they keep two digits where a share of pixels would not. */
export function formatRate(share: number | null): string {
  if (share === null) return '-';
  return share > 0 && share < 0.01 ? `${Number((share * 100).toPrecision(2))}%` : formatShare(share);
}

export const outcomesSeen = ({ total }: Summary): IncidentOutcome[] =>
  OUTCOMES.filter((outcome) => total.outcomes[outcome] > 0);

export function tablesOf(summary: Summary, mostRows: number): { title: string; rows: Row[] }[] {
  const named = (rows: Row[], nameOf: (name: string) => string) =>
    shortened(rows, mostRows).map((row) => ({ ...row, name: nameOf(row.name) }));
  return [
    { title: 'GPU', rows: named(summary.byGpu, (name) => name || '(not named)') },
    { title: 'Browser', rows: named(summary.byBrowser, (name) => name || '(not known)') },
    { title: 'Cause', rows: named(summary.byCause, (name) => CAUSES[name as Cause].title) },
    { title: 'Release', rows: named(summary.byRelease, (name) => name || '(none given)') },
  ].filter(({ rows }) => rows.length > 0);
}

export function sourceLine({ reports, logs, files, from, to }: Summary): string {
  const days = new Set([from, to].flatMap((time) => (time === null ? [] : new Date(time).toISOString().split('T')[0])));
  const withLogs = logs ? ` with ${plural(logs, 'session log')}` : '';
  const dated = days.size ? `, ${[...days].join(' to ')}` : '';
  return `${plural(reports, 'report')} from ${plural(files, 'file')}${withLogs}${dated}.`;
}

export function headlines({ total }: Summary): string[] {
  const { visits, visitsWithIncident, incidentShare, incidents, recoveredShare, outcomes, recoveredByLayer } = total;
  const affected = `${formatCount(visitsWithIncident)} of ${plural(visits, 'visit')} had an incident (${formatRate(incidentShare)}).`;
  if (!incidents) return [affected];
  const credit = `: ${formatCount(recoveredByLayer)} by GPU Vitals, ${formatCount(outcomes.recovered - recoveredByLayer)} by the page`;
  const recovered = `${formatCount(outcomes.recovered)} of ${plural(incidents, 'incident')} recovered (${formatRate(recoveredShare)})`;
  return [affected, `${recovered}${outcomes.recovered ? credit : ''}.`];
}

export function warnings({ badLines: { count, first }, total }: Summary): string[] {
  return [
    first && `Skipped ${plural(count, 'bad line')}. The first is ${first.file}:${first.line}: ${first.reason}`,
    total.visitsWithIncident > total.visits &&
      "More visits had an incident than were reported. Send the reports of kind 'visit' too.",
  ].filter((line) => typeof line === 'string');
}
