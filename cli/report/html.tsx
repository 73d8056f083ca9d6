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
import { type Problem, placesOf, problemsOf } from './problems.ts';
import { adviceBeyond, allowanceOf, otherExceptions, passCount, tally, titleOf, unlistedOf } from './text.ts';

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

function Context({ label, place, verdict, headline, reason, cause }: ContextResult) {
  return (
    <article>
      <h3>
        <Badge verdict={verdict} /> Context of <code>{label}</code> <small>in {place}</small>
      </h3>
      <p>
        <strong>{headline}.</strong> {reason} <small>Cause: {cause}</small>
      </p>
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

function Case(finding: FindingResult) {
  return (
    <li>
      {finding.detail} {finding.count > 1 && <small>{plural(finding.count, 'time')}</small>}
      {placesOf(finding).map(([title, place]) => (
        <div key={title}>
          {title} <code>{place}</code>
        </div>
      ))}
    </li>
  );
}

function Finding(problem: Problem) {
  const { severity, title, advice, cases, unlisted } = problem;
  return (
    <article>
      <h3>
        <span class={`badge ${severity}`}>{severity}</span> {title}
      </h3>
      <Advice text={advice} />
      <ul>
        {cases.map(Case)}
        {unlisted > 0 && <li>{unlistedOf(problem)}</li>}
      </ul>
    </article>
  );
}

/** Each fix once, however many cycles and contexts need it. */
function Fixes({ cycles, findings: others }: CheckResult) {
  const findings = [...cycles.flatMap((cycle) => cycle.findings), ...others];
  const contexts = cycles.flatMap((cycle) => cycle.contexts).filter(({ advice }) => adviceBeyond(findings, advice));
  const advised = new Map(contexts.map(({ advice = '', verdict }) => [advice, verdict]));
  if (findings.length + advised.size === 0) return null;
  return (
    <section>
      <h2>{findings.length > 0 ? 'What to change' : 'Advice'}</h2>
      {[...advised].map(([advice, verdict]) => (
        <Advice key={advice} text={advice} title={verdict === 'recovered' ? 'Note' : 'Fix'} />
      ))}
      {problemsOf(findings).map(Finding)}
    </section>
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
      {contexts.map(Context)}
      {canvases.map(Canvas)}
      {findings.length > 0 && (
        <p>
          <small>
            Findings:{' '}
            {problemsOf(findings)
              .map(({ title }) => title)
              .join('; ')}
            .
          </small>
        </p>
      )}
      {otherExceptions({ exceptions, findings }).map(Exception)}
    </section>
  );
}

function Page(result: CheckResult & Partial<TargetResult>, index: number) {
  const { url, target = url, verdict, reason, cycles } = result;
  return (
    <>
      <header id={`target-${index + 1}`} class={STATUSES[verdict].tone}>
        <small>GPU Vitals check of {target}</small>
        <h1>{titleOf(result)}</h1>
        <p>
          {cycles.length > 0 && tally(result)} {verdict !== 'recovered' && reason} {allowanceOf(result)}
        </p>
      </header>
      <Fixes {...result} />
      {cycles.map(Cycle)}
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
