import type { Verdict } from '../../renderer-core/log/events.ts';
import { STATUSES } from '../../renderer-core/log/wording/cycles.ts';
import { formatShare, plural } from '../../renderer-core/log/wording/format.ts';
import {
  type CanvasResult,
  type CheckResult,
  type ContextResult,
  type CycleResult,
  type ExceptionResult,
  type FindingResult,
  type TargetResult,
  worstTarget,
} from '../check/result.ts';
import { htmlPage } from './page.tsx';
import { adviceBeyond, allowanceOf, otherExceptions, passCount, placesOf, tally, titleOf } from './text.ts';

function Badge({ verdict }: { verdict: Verdict }) {
  const { tone, title } = STATUSES[verdict];
  return <span class={`badge ${tone}`}>{title}</span>;
}

function Advice({ text, title = 'Fix' }: { text: string; title?: string }) {
  return (
    <p class="advice">
      <strong>{title}:</strong>{' '}
      {text.split('`').map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part))}
    </p>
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
      {advice && <Advice text={advice} title={verdict === 'recovered' ? 'Note' : 'Fix'} />}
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

function Finding(finding: FindingResult) {
  const { severity, title, count, detail, advice } = finding;
  return (
    <article>
      <h3>
        <span class={`badge ${severity}`}>{severity}</span> {title}{' '}
        {count > 1 && <small>{plural(count, 'time')}</small>}
      </h3>
      <p>{detail}</p>
      {placesOf(finding).map(([title, place]) => (
        <p key={title}>
          {title} <code>{place}</code>
        </p>
      ))}
      <Advice text={advice} />
    </article>
  );
}

function Exception({ message, count, stack }: ExceptionResult) {
  return (
    <article>
      <h3>
        <span class="badge error">uncaught</span> {message} {count > 1 && <small>{plural(count, 'time')}</small>}
      </h3>
      {stack.map((frame) => (
        <div key={frame}>
          <code>at {frame}</code>
        </div>
      ))}
    </article>
  );
}

function Cycle({ cycle, verdict, contexts, canvases, findings, exceptions }: CycleResult) {
  return (
    <section>
      <h2>
        Cycle {cycle} <Badge verdict={verdict} />
      </h2>
      {contexts.map((context) => Context({ ...context, advice: adviceBeyond(findings, context.advice) }))}
      {canvases.map(Canvas)}
      {findings.map(Finding)}
      {otherExceptions({ exceptions, findings }).map(Exception)}
    </section>
  );
}

function Page(result: CheckResult & Partial<TargetResult>, index: number) {
  const { url, target = url, verdict, reason, cycles, findings } = result;
  return (
    <>
      <header id={`target-${index + 1}`} class={STATUSES[verdict].tone}>
        <small>GPU Vitals check of {target}</small>
        <h1>{titleOf(result)}</h1>
        <p>
          {cycles.length > 0 && tally(result)} {verdict !== 'recovered' && reason} {allowanceOf(result)}
        </p>
      </header>
      {cycles.map(Cycle)}
      {findings.length > 0 && (
        <section>
          <h2>Other findings</h2>
          {findings.map(Finding)}
        </section>
      )}
    </>
  );
}

function Overview({ results }: { results: TargetResult[] }) {
  return (
    <header class={STATUSES[worstTarget(results).verdict].tone}>
      <h1>{passCount(results)}</h1>
      {results.map((result, index) => (
        <p key={result.target}>
          <span class={`badge ${STATUSES[result.verdict].tone}`}>{titleOf(result)}</span>{' '}
          <a href={`#target-${index + 1}`}>{result.target}</a>
        </p>
      ))}
    </header>
  );
}

export function htmlReport(results: [CheckResult] | TargetResult[]): string {
  const several = results.length > 1 ? (results as TargetResult[]) : undefined;
  return htmlPage(
    `${several ? passCount(several) : titleOf(results[0])}: GPU Vitals check`,
    <main>
      {several && <Overview results={several} />}
      {results.map(Page)}
    </main>,
  );
}
