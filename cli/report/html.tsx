import { renderToStaticMarkup } from 'preact-render-to-string';
import type { Verdict } from '../../renderer-core/log/events.ts';
import { STATUSES } from '../../renderer-core/log/wording/cycles.ts';
import { formatShare, plural } from '../../renderer-core/log/wording/format.ts';
import type { CanvasResult, CheckResult, ContextResult, CycleResult, FindingResult } from '../check/result.ts';
import styles from './report.css?inline';
import { tally } from './text.ts';

function Badge({ verdict }: { verdict: Verdict }) {
  const { tone, title } = STATUSES[verdict];
  return <span class={`badge ${tone}`}>{title}</span>;
}

function Advice({ text }: { text: string }) {
  return (
    <p class="advice">{text.split('`').map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part))}</p>
  );
}

function Context({ label, place, verdict, headline, reason, cause, advice }: ContextResult) {
  return (
    <article>
      <h3>
        <Badge verdict={verdict} /> Context of <code>{label}</code> <small>in {place}</small>
      </h3>
      <p>
        <strong>{headline}.</strong> {reason} <small>Cause: {cause}</small>
      </p>
      {advice && <Advice text={advice} />}
    </article>
  );
}

function Canvas({ label, verdict, reason, animated, difference, pictures }: CanvasResult) {
  const captions = {
    before: 'Before',
    after: 'After',
    difference: `Difference: ${formatShare(difference)} of pixels${animated ? ', its own motion included' : ''}`,
  };
  return (
    <article>
      <h3>
        <Badge verdict={verdict} /> Screenshot of <code>{label}</code>
      </h3>
      <p>{reason}</p>
      <div class="pictures">
        {Object.entries(pictures ?? {}).map(([name, url]) => (
          <figure key={name}>
            <img src={url} alt={`${label}: ${name}`} />
            <figcaption>{captions[name as keyof typeof captions]}</figcaption>
          </figure>
        ))}
      </div>
    </article>
  );
}

function Finding({ severity, title, count, detail, location, advice }: FindingResult) {
  return (
    <article>
      <h3>
        <span class={`badge ${severity}`}>{severity}</span> {title}{' '}
        {count > 1 && <small>{plural(count, 'time')}</small>}
      </h3>
      <p>
        {detail} {location && <code>{location}</code>}
      </p>
      <Advice text={advice} />
    </article>
  );
}

function Cycle({ cycle, verdict, contexts, canvases, findings }: CycleResult) {
  return (
    <section>
      <h2>
        Cycle {cycle} <Badge verdict={verdict} />
      </h2>
      {contexts.map(Context)}
      {canvases.map(Canvas)}
      {findings.map(Finding)}
    </section>
  );
}

/** One file that loads nothing and runs no script. */
export function htmlReport(result: CheckResult): string {
  const { url, verdict, reason, cycles, findings } = result;
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta
          http-equiv="Content-Security-Policy"
          content="default-src 'none'; img-src data:; style-src 'unsafe-inline'"
        />
        <title>{`${STATUSES[verdict].title}: GPU Vitals check`}</title>
        <style dangerouslySetInnerHTML={{ __html: styles }} />
      </head>
      <body>
        <header class={STATUSES[verdict].tone}>
          <small>GPU Vitals check of {url}</small>
          <h1>{STATUSES[verdict].title}</h1>
          <p>
            {tally(result)} {verdict !== 'recovered' && reason}
          </p>
        </header>
        <main>
          {cycles.map(Cycle)}
          {findings.length > 0 && (
            <section>
              <h2>Other findings</h2>
              {findings.map(Finding)}
            </section>
          )}
        </main>
      </body>
    </html>
  );
  return `<!doctype html>${renderToStaticMarkup(page)}`;
}
