import type { FindingCode, Stack } from './events.ts';
import { type FindingGroup, groupFindings } from './finding-groups.ts';
import { placesOf } from './finding-places.ts';
import { gpuChanges } from './gpu-changes.ts';
import { bullets, codeBlock, quote } from './markdown.ts';
import { gpuBefore, mostTelling, outcomeOf, stateOf } from './outcome.ts';
import { type Frame, isOwn } from './own-frame.ts';
import { scrubUrl } from './scrub.ts';
import {
  armedFaults,
  contextsOf,
  cyclesOf,
  findingsOf,
  incidentsOf,
  isDevice,
  type LinkedProgram,
  modeOf,
  nameOf,
  namesOf,
  pageOf,
  programsOf,
  type ReportedIncident,
  unmonitoredOf,
} from './select.ts';
import type { Context, Cycle, Session } from './session.ts';
import { causeLine, firstChange, handOverWording } from './wording/advice.ts';
import { headline } from './wording/cycles.ts';
import { describeFaults } from './wording/faults.ts';
import { FINDINGS } from './wording/findings.ts';
import { formatBytes, formatCount, formatDuration, formatFrame, formatShare, plural } from './wording/format.ts';
import { MEMORY_SOURCES, UNPROTECTED } from './wording/memory.ts';

/** These keep the report short enough to read and to paste; the log has the rest. */
const MAX_ITEMS = 10;
const MAX_DETAILS = 5;

const paragraphs = (...parts: (string | undefined)[]) => parts.filter(Boolean).join('\n\n');
const andMore = (count: number) => `And ${formatCount(count)} more, in the exported log.`;

/** How one report names contexts and places. */
interface Naming {
  nameOf(context: Context): string;
  mapped(frame: Frame): Frame;
}

/** The innermost frame, and the nearest of the user's own. */
function stackBlock(stack: Stack | undefined, { mapped }: Naming): string {
  const frames = stack?.map(mapped) ?? [];
  const shown = frames.some(isOwn) ? frames.filter((frame, index) => !index || isOwn(frame)) : frames;
  return shown.length ? codeBlock(shown.slice(0, MAX_DETAILS).map(formatFrame)) : '';
}

function section<T>(title: string, items: T[], describe: (item: T) => string): string {
  if (items.length === 0) return '';
  const rest = items.length - MAX_ITEMS;
  return paragraphs(`## ${title}`, ...items.slice(0, MAX_ITEMS).map(describe), rest > 0 ? andMore(rest) : '');
}

function describeCycle(cycle: Cycle, naming: Naming): string {
  const { advice, finding } = firstChange(cycle);
  const { context, diagnosis, handOver, restored, lost } = cycle;
  const outcome = outcomeOf(cycle);
  const { verdict } = outcome;
  const damaged = verdict?.resources.filter(({ state }) => state === 'stale' || state === 'missing') ?? [];
  const some = <T>(items: T[] | undefined, describe: (item: T) => string) =>
    items?.slice(0, MAX_DETAILS).map(describe) ?? [];
  return paragraphs(
    `### ${quote(naming.nameOf(context))}, cycle ${cycle.number}: ${headline(outcome)}`,
    bullets([
      `Lost at ${new Date(cycle.time).toISOString()}. Cause: ${causeLine(cycle)}`,
      ...some(diagnosis?.evidence, (line) => `Evidence: ${quote(line)}`),
      ...some(lost?.preceding.slice(-MAX_DETAILS), ({ detail }) => `Just before: ${quote(detail)}`),
      handOver && `Handed over to the page: ${handOverWording(cycle)?.title}. ${quote(handOver.detail)}`,
      restored && `Outage: ${formatDuration(restored.outageMs)}`,
      verdict && `Verdict: ${quote(verdict.reason)}`,
      verdict?.difference !== undefined && `Pixels changed: ${formatShare(verdict.difference)}`,
      ...some(damaged, ({ label, state }) => `Resource ${state}: ${quote(label)}`),
      ...some(
        gpuChanges(gpuBefore(context, cycle.number), restored?.gpu),
        ({ name, before = 'absent', after = 'absent' }) => `GPU changed: ${quote(`${name}: ${before} to ${after}`)}`,
      ),
      finding ? `Finding: ${FINDINGS[finding.latest.code].title}` : `What to change: ${advice}`,
    ]),
    stackBlock(lost?.stack, naming),
  );
}

function describeCase({ newest }: FindingGroup, naming: Naming): string {
  const { context, latest } = newest;
  return paragraphs(
    `${context ? `On ${quote(naming.nameOf(context))}: ` : ''}${quote(latest.detail)}`,
    ...placesOf(newest, naming.mapped).map(({ title, stack }) => `${title}:\n\n${stackBlock(stack, naming)}`),
  );
}

function describeFindings(code: FindingCode, all: FindingGroup[], naming: Naming): string {
  const { title, advice } = FINDINGS[code];
  const groups = all.filter(({ newest }) => newest.latest.code === code);
  const total = groups.reduce((sum, { count }) => sum + count, 0);
  return paragraphs(
    `### ${title} (${plural(total, 'time')})`,
    `What to change: ${advice}`,
    ...groups.slice(0, MAX_DETAILS).map((group) => describeCase(group, naming)),
    groups.length > MAX_DETAILS ? andMore(groups.length - MAX_DETAILS) : '',
  );
}

function describeContext(context: Context, naming: Naming): string {
  const { created, configured = created, memory, unprotected } = context;
  return paragraphs(
    `### ${quote(naming.nameOf(context))} (${stateOf(context)})`,
    bullets([
      created && `${created.api}, ${configured?.width}×${configured?.height}, ${modeOf(context)} mode`,
      created && `GPU: ${quote(created.gpu.renderer)}`,
      memory && `Estimated memory: ${formatBytes(memory.memUsed)}`,
      ...[...unprotected.values()].map(({ reason, detail }) => `${UNPROTECTED[reason].title}: ${quote(detail)}`),
    ]),
  );
}

function describeIncident({ context, event }: ReportedIncident, naming: Naming): string {
  const figures = `${formatBytes(event.memUsed)} in use, threshold ${formatBytes(event.criticalThreshold)}`;
  return `- ${quote(naming.nameOf(context))}: ${figures}. ${MEMORY_SOURCES[event.source]}.`;
}

function describeFailedProgram(program: LinkedProgram): string {
  const { link } = program;
  const log = [...link.shaders.map((shader) => shader.log), link.log].join('\n').split('\n').filter(Boolean);
  return paragraphs(`### ${quote(nameOf(program))}`, codeBlock(log.slice(0, MAX_DETAILS)));
}

/** The session as Markdown for an issue tracker. It holds no shader source and no picture. */
export function bugReport(session: Session, url: string, mapped = (frame: Frame) => frame): string {
  const page = pageOf(session);
  const contexts = contextsOf(session);
  const cycles = cyclesOf(session);
  const names = namesOf(contexts);
  const naming: Naming = { nameOf: (context) => names.get(context) as string, mapped };
  const groups = groupFindings(findingsOf(session), mapped);
  const codes = [...new Set(groups.map(({ newest }) => newest.latest.code))];
  const telling = mostTelling(cycles);
  const faults = describeFaults(armedFaults(session));
  const failedPrograms = programsOf(session).filter(({ link }) => link.state === 'failed');
  const report = paragraphs(
    contexts.some(isDevice) ? '# GPU loss report' : '# WebGL context loss report',
    telling ? `**${headline(outcomeOf(telling))}.** Cause: ${causeLine(telling)}.` : 'No context was lost.',
    bullets([
      `Page: ${quote(scrubUrl(url))}`,
      page && `Browser: ${quote(page.userAgent)}`,
      page && `GPU Vitals: ${page.mode} mode, installed by the ${page.installedBy}`,
      `${plural(contexts.length, 'context')}, ${plural(cycles.length, 'loss', 'losses')}`,
      faults.length > 0 && `Simulated faults armed: ${quote(faults.join('; '))}`,
    ]),
    section(
      'Cycles',
      cycles.reverse().sort((a, b) => Number(b === telling) - Number(a === telling)),
      (cycle) => describeCycle(cycle, naming),
    ),
    section('Findings', codes, (code) => describeFindings(code, groups, naming)),
    section('Out of memory', incidentsOf(contexts).reverse(), (incident) => describeIncident(incident, naming)),
    section('Shaders that failed', failedPrograms, describeFailedProgram),
    section('Contexts that could not be created', session.creationFailures, ({ message }) => `- ${quote(message)}`),
    section('Contexts', contexts, (context) => describeContext(context, naming)),
    section('Not monitored', unmonitoredOf(session), ({ label }) => `- ${quote(label)}`),
    section('Events dropped', [...session.dropped], ([reason, count]) => `- ${formatCount(count)}: ${quote(reason)}`),
  );
  return `${report}\n`;
}
