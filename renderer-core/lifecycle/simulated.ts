import type { LossLabel } from './cycle.ts';

export const DEFAULT_OUTAGE_MS = 500;

export const simulated = (evidence: string): LossLabel => ({ cause: 'simulated', certain: true, evidence: [evidence] });
