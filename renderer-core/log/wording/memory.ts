import type { EventPayloads } from '../events.ts';
import type { Holder } from '../holders.ts';
import type { Wording } from './findings.ts';
import { formatCount, plural } from './format.ts';

export const MEMORY_SOURCES: Record<EventPayloads['outOfMemory']['source'], string> = {
  reported: 'Reported by the browser',
  simulated: 'Simulated budget',
  suspected: 'Suspected from a loss after growth',
};

export const UNPROTECTED: Record<EventPayloads['unprotected']['reason'], Wording> = {
  copyBudget: {
    title: 'The budget for copies is used up',
    advice: 'These resources would not survive a loss. Raise `copyBudget`, or use less GPU memory.',
  },
  unmodelled: {
    title: 'A feature in use cannot be rebuilt',
    advice: 'A loss will be handed over to the page. Handle the standard loss events, or do without that feature.',
  },
  installedLate: {
    title: 'This context can only be observed',
    advice: 'It is older than the layer. Call `install()` before the first `getContext` or `requestDevice`.',
  },
};

export const signed = (value: number, format: (value: number) => string): string =>
  `${value > 0 ? '+' : value < 0 ? '−' : ''}${format(Math.abs(value))}`;

/** Such as `40 × 512x512 2D texture and 3 others`. */
export function describeHoldings({ holdings }: Holder, asChange = false): string {
  // The layer's own catch-all makes a poor example.
  const weight = ({ label, change }: Holder['holdings'][number]) => (label.startsWith('other ') ? 0 : Math.abs(change));
  const [most, ...rest] = holdings.toSorted((a, b) => weight(b) - weight(a));
  if (!most) return '';
  const count = asChange ? signed(most.countChange, formatCount) : formatCount(most.count);
  const others = rest.reduce((sum, { countChange }) => sum + Math.abs(countChange), 0);
  return `${count} × ${most.label}${others ? ` and ${plural(others, 'other')}` : ''}`;
}
