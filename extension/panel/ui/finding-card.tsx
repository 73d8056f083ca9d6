import type { Stack } from '../../../renderer-core/log/events.ts';
import { placesOf } from '../../../renderer-core/log/finding-places.ts';
import type { Finding } from '../../../renderer-core/log/session.ts';
import type { Tone } from '../../../renderer-core/log/wording/cycles.ts';
import { FINDINGS, type Severity } from '../../../renderer-core/log/wording/findings.ts';
import { formatCount } from '../../../renderer-core/log/wording/format.ts';
import { mapped, useSourceMaps } from '../mapped-frames.ts';
import { Advice, Status } from './parts.tsx';
import { StackTrace } from './stack.tsx';

const TONES: Record<Severity, Tone> = { error: 'bad', warning: 'warning', info: 'neutral' };

/** The stack with the line to change. */
export const placeOf = (finding: Finding): Stack | undefined => placesOf(finding, mapped)[0]?.stack;

export function FindingTitle({ finding: { latest } }: { finding: Finding }) {
  const { severity, title } = FINDINGS[latest.code];
  return <Status tone={TONES[severity]}>{title}</Status>;
}

export function FindingCard({ finding }: { finding: Finding }) {
  useSourceMaps();
  const { code, count, detail } = finding.latest;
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
      {placesOf(finding, mapped).map(({ title, stack }) => (
        <StackTrace key={title} label={title} stack={stack} />
      ))}
    </article>
  );
}
