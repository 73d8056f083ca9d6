import type { Finding } from '../../../renderer-core/log/session.ts';
import type { Tone } from '../../../renderer-core/log/wording/cycles.ts';
import { FINDINGS, type Severity } from '../../../renderer-core/log/wording/findings.ts';
import { formatCount } from '../../../renderer-core/log/wording/format.ts';
import { Advice, Status } from './parts.tsx';
import { StackTrace } from './stack.tsx';

const TONES: Record<Severity, Tone> = { error: 'bad', warning: 'warning', info: 'neutral' };

export function FindingTitle({ finding: { latest } }: { finding: Finding }) {
  const { severity, title } = FINDINGS[latest.code];
  return <Status tone={TONES[severity]}>{title}</Status>;
}

export function FindingCard({ finding }: { finding: Finding }) {
  const { code, count, detail, stack, createdAt } = finding.latest;
  return (
    <article class="finding">
      <strong>
        <FindingTitle finding={finding} /> {count > 1 && <span class="count">{formatCount(count)}×</span>}
      </strong>
      <p>{detail}</p>
      <p>
        <span class="muted">What to change: </span>
        <Advice text={FINDINGS[code].advice} />
      </p>
      <StackTrace label="First seen at" stack={stack} />
      <StackTrace label="Created at" stack={createdAt} />
    </article>
  );
}
