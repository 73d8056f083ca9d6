import { OUTCOMES } from '../../renderer-core/log/fleet/schema.ts';
import { formatCount } from '../../renderer-core/log/wording/format.ts';
import { htmlPage } from '../report/page.tsx';
import type { Summary } from './summarize.ts';
import styles from './summary.css?inline';
import type { Row } from './tally.ts';
import { formatRate, headlines, OUTCOME_TITLES, outcomesSeen, sourceLine, tablesOf, warnings } from './wording.ts';

const MOST_ROWS = 30;

const width = (share: number) => ({ width: `${(Math.min(share, 1) * 100).toFixed(2)}%` });

function OutcomeBar({ outcomes, incidents }: Row) {
  const parts = OUTCOMES.filter((outcome) => outcomes[outcome]).map((outcome) => ({
    outcome,
    text: `${OUTCOME_TITLES[outcome]}: ${formatCount(outcomes[outcome])}`,
  }));
  return (
    <span class="bar" role="img" aria-label={parts.map(({ text }) => text).join('; ') || 'No incidents'}>
      {parts.map(({ outcome, text }) => (
        <span key={outcome} class={outcome} title={text} style={width(outcomes[outcome] / incidents)} />
      ))}
    </span>
  );
}

function Table({ title, rows }: { title: string; rows: Row[] }) {
  const highest = Math.min(1, Math.max(...rows.map(({ incidentShare }) => incidentShare ?? 0))) || 1;
  return (
    <section>
      <table>
        <thead>
          <tr>
            <th scope="col">
              <h2>{title}</h2>
            </th>
            <th scope="col">Visits</th>
            <th scope="colgroup" colSpan={2}>
              With an incident
            </th>
            <th scope="col">Incidents</th>
            <th scope="colgroup" colSpan={2}>
              Recovered
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.name}>
              <th scope="row">
                <bdi>{row.name}</bdi>
              </th>
              <td>{formatCount(row.visits)}</td>
              <td>{formatRate(row.incidentShare)}</td>
              <td class="chart">
                <span class="bar">
                  <span class="rate" style={width((row.incidentShare ?? 0) / highest)} />
                </span>
              </td>
              <td>{formatCount(row.incidents)}</td>
              <td>{formatRate(row.recoveredShare)}</td>
              <td class="chart">
                <OutcomeBar {...row} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export function summaryPage(summary: Summary): string {
  const { total } = summary;
  const [headline, detail] = headlines(summary);
  const body = (
    <>
      <header>
        <small>GPU Vitals summary of {sourceLine(summary)}</small>
        <h1>{headline}</h1>
        <p>{detail}</p>
        {total.incidents > 0 && <OutcomeBar {...total} />}
        <ul class="legend">
          {outcomesSeen(summary).map((outcome) => (
            <li key={outcome}>
              <span class={outcome} /> {OUTCOME_TITLES[outcome]} {formatRate(total.outcomes[outcome] / total.incidents)}
            </li>
          ))}
        </ul>
        {warnings(summary).map((text) => (
          <p key={text} class="caution">
            {text}
          </p>
        ))}
      </header>
      <main>{tablesOf(summary, MOST_ROWS).map(Table)}</main>
    </>
  );
  return htmlPage('GPU Vitals summary', body, styles);
}
