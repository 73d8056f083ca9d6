/** What `vitals.on('report')` gives: see docs/production.md. Its types and its JSON Schema are derived from this file. */
import * as v from 'valibot';
import { REPORT_FORMAT, REPORT_VERSION, TEXT_LIMITS } from './version.ts';

const upTo = (length: number) => v.pipe(v.string(), v.maxLength(length));
const from = (least: number, most = Number.MAX_SAFE_INTEGER) =>
  v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));
const about = <T extends v.GenericSchema>(schema: T, explanation: string) => v.pipe(schema, v.description(explanation));

const LAST_DATE = 8.64e15;

export const OUTCOMES = [
  'recovered',
  'restored',
  'survived',
  'partly',
  'failed',
  'killed',
  'interrupted',
  'unknown',
] as const;

const shared = {
  format: v.literal(REPORT_FORMAT),
  formatVersion: v.literal(REPORT_VERSION),
  visitId: about(upTo(64), 'Random, and new at each page load.'),
  time: about(from(0, LAST_DATE), 'When the visit was counted or the incident began, in milliseconds since 1970.'),
  release: about(upTo(TEXT_LIMITS.release), 'The `release` given to `install`, or empty.'),
  browser: about(upTo(40), 'Name and major version, such as `Chrome 140`. Empty if it is not known.'),
  os: about(upTo(40), 'Such as `Android`. Empty if it is not known.'),
  gpu: about(upTo(TEXT_LIMITS.gpu), 'As the browser names it. In an incident, the GPU that was lost.'),
  api: v.picklist(['webgl', 'webgl2', 'webgpu']),
  mode: v.picklist(['observe', 'protect']),
};

const visit = v.object({ kind: v.literal('visit'), ...shared });

const incident = v.object({
  kind: v.literal('incident'),
  ...shared,
  cause: v.picklist(['simulated', 'evicted', 'outOfMemory', 'gpuSwitch', 'gpuReset', 'unknown']),
  outcome: about(v.picklist(OUTCOMES), 'That of the context that fared worst.'),
  recoveredBy: about(v.nullable(v.picklist(['layer', 'page'])), 'Whose job the recovery was. Null if none began.'),
  recoveryMs: about(v.nullable(from(0)), 'From the loss to the first good frame, or failing that to the restore.'),
  label: about(upTo(TEXT_LIMITS.label), 'The canvas that fared worst, such as `canvas#map`.'),
  contextsLost: about(from(0), '0 if memory ran out and no context was lost.'),
  memUsed: about(v.nullable(from(0)), 'Estimated bytes of GPU memory in those contexts. Null where it is not counted.'),
  nth: about(from(1), "Counts the visit's incidents from 1. Counting those with 1 counts visits with an incident."),
  nthOfCause: about(from(1), 'The same, among the incidents with this cause.'),
});

export const reportSchema = v.variant('kind', [visit, incident]);

export type Report = v.InferOutput<typeof reportSchema>;
