import { OUTCOMES } from '../../renderer-core/log/fleet/schema.ts';
import type { IncidentOutcome, Report } from '../../renderer-core/log/fleet/types.ts';

/** Anyone can send a report, so the number of names in a table is bounded. */
export const MAX_GROUPS = 10_000;
export const OTHERS = '(others)';

export interface Counts {
  visits: number;
  visitsWithIncident: number;
  incidents: number;
  outcomes: Record<IncidentOutcome, number>;
  /** Of the `recovered`, those that were GPU Vitals' doing and not the page's. */
  recoveredByLayer: number;
}

export interface Row extends Counts {
  name: string;
  /** `visitsWithIncident` over `visits`. Null without visits. */
  incidentShare: number | null;
  /** `outcomes.recovered` over `incidents`. Null without incidents. */
  recoveredShare: number | null;
}

export interface Tables {
  total: Row;
  byGpu: Row[];
  byBrowser: Row[];
  byCause: Row[];
  byRelease: Row[];
}

const noCounts = (): Counts => ({
  visits: 0,
  visitsWithIncident: 0,
  incidents: 0,
  outcomes: Object.fromEntries(OUTCOMES.map((outcome) => [outcome, 0])) as Counts['outcomes'],
  recoveredByLayer: 0,
});

function count(counts: Counts, report: Report, firstIs: 'nth' | 'nthOfCause' = 'nth'): void {
  if (report.kind === 'visit') {
    counts.visits++;
    return;
  }
  counts.incidents++;
  counts.outcomes[report.outcome]++;
  if (report[firstIs] === 1) counts.visitsWithIncident++;
  if (report.outcome === 'recovered' && report.recoveredBy === 'layer') counts.recoveredByLayer++;
}

export const shareOf = (part: number, whole: number): number | null => (whole ? part / whole : null);

const rowOf = (name: string, counts: Counts): Row => ({
  name,
  ...counts,
  incidentShare: shareOf(counts.visitsWithIncident, counts.visits),
  recoveredShare: shareOf(counts.outcomes.recovered, counts.incidents),
});

/** The first `most` rows, and one that adds up the rest. */
export function shortened(rows: Row[], most: number): Row[] {
  if (rows.length <= most + 1) return rows;
  const rest = noCounts();
  for (const row of rows.slice(most)) {
    for (const key of ['visits', 'visitsWithIncident', 'incidents', 'recoveredByLayer'] as const) rest[key] += row[key];
    for (const outcome of OUTCOMES) rest.outcomes[outcome] += row.outcomes[outcome];
  }
  return [...rows.slice(0, most), rowOf(OTHERS, rest)];
}

class Groups {
  private readonly groups = new Map<string, Counts>();

  of(name: string): Counts {
    let counts = this.groups.get(name);
    if (counts) return counts;
    if (this.groups.size >= MAX_GROUPS && name !== OTHERS) return this.of(OTHERS);
    counts = noCounts();
    this.groups.set(name, counts);
    return counts;
  }

  /** Those with the most visits affected come first. */
  rows(shared?: Partial<Counts>): Row[] {
    return [...this.groups]
      .map(([name, counts]) => rowOf(name, { ...counts, ...shared }))
      .sort(
        (a, b) =>
          Number(a.name === OTHERS) - Number(b.name === OTHERS) ||
          b.visitsWithIncident - a.visitsWithIncident ||
          b.visits - a.visits ||
          (a.name < b.name ? -1 : 1),
      );
  }
}

/** Counts reports in any order, and remembers none of them. */
export class Tally {
  private readonly total = noCounts();
  private readonly gpus = new Groups();
  private readonly browsers = new Groups();
  private readonly causes = new Groups();
  private readonly releases = new Groups();

  add(report: Report): void {
    const { gpu, browser, os, release } = report;
    count(this.total, report);
    count(this.gpus.of(gpu), report);
    count(this.browsers.of(browser && os ? `${browser}, ${os}` : browser || os), report);
    count(this.releases.of(release), report);
    if (report.kind === 'incident') count(this.causes.of(report.cause), report, 'nthOfCause');
  }

  tables(): Tables {
    return {
      total: rowOf('total', this.total),
      byGpu: this.gpus.rows(),
      byBrowser: this.browsers.rows(),
      // A visit has no cause, so each cause is a share of them all.
      byCause: this.causes.rows({ visits: this.total.visits }),
      byRelease: this.releases.rows(),
    };
  }
}
