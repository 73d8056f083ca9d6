import type { Report } from './schema.ts';

export type { Report };
export type VisitReport = Extract<Report, { kind: 'visit' }>;
export type IncidentReport = Extract<Report, { kind: 'incident' }>;
export type IncidentOutcome = IncidentReport['outcome'];
