/** An event as text to show and to search. */
import type { EventOf, EventType, Stack, VitalsEvent } from '../../../renderer-core/log/events.ts';
import type { Session } from '../../../renderer-core/log/session.ts';
import { CAUSES, HAND_OVERS, headline, RECOVERERS } from '../../../renderer-core/log/wording/cycles.ts';
import { describeFaults } from '../../../renderer-core/log/wording/faults.ts';
import { FINDINGS } from '../../../renderer-core/log/wording/findings.ts';
import { formatBytes, formatFrame } from '../../../renderer-core/log/wording/format.ts';
import { MEMORY_SOURCES, UNPROTECTED } from '../../../renderer-core/log/wording/memory.ts';
import { contextName } from '../context-names.ts';
import { holdsAll } from '../search.ts';
import { linkName, PROGRAM_STATES, stateOfLink } from '../shaders/program-state.ts';
import { formatInstant } from '../ui/time.ts';

/** What the other views call it. */
const TITLES: { [T in EventType]?: (event: EventOf<T>) => string } = {
  contextLost: ({ cause }) => CAUSES[cause].title,
  causeRevised: ({ cause }) => CAUSES[cause].title,
  handOver: ({ reason }) => `Handed over: ${HAND_OVERS[reason].title}`,
  contextRestored: ({ recoveredBy }) => `Restored, for ${RECOVERERS[recoveredBy]} to recover`,
  verdict: ({ verdict, recoveredBy }) => headline({ status: verdict, by: recoveredBy }),
  unprotected: ({ reason }) => `Not protected: ${UNPROTECTED[reason].title}`,
  finding: ({ code }) => FINDINGS[code].title,
  program: (link) => `${linkName(link)}: ${PROGRAM_STATES[stateOfLink(link)].name}`,
  memory: ({ memUsed }) => `${formatBytes(memUsed)} in use`,
  outOfMemory: ({ source, memUsed }) => `Out of memory at ${formatBytes(memUsed)}: ${MEMORY_SOURCES[source]}`,
  faults: ({ armed }) => `Faults armed: ${describeFaults(armed).join('; ') || 'none'}`,
};

const PICTURES = ['before', 'after'];
const NOT_IN_SUMMARY = new Set(['type', 'realm', 'seq', 'time', ...PICTURES]);
const EXCERPT_MARGIN = 60;

function titleOf(event: VitalsEvent): string | undefined {
  return (TITLES[event.type] as ((event: VitalsEvent) => string) | undefined)?.(event);
}

/** Its title and plain fields on one line. */
export function summarise(event: VitalsEvent): string {
  const fields = Object.entries(event)
    .filter(([name, value]) => typeof value !== 'object' && !NOT_IN_SUMMARY.has(name))
    .map(([name, value]) => `${name}: ${value}`);
  return [titleOf(event), fields.join(', ')].filter(Boolean).join(' · ');
}

const isFrame = (value: object): value is Stack[number] => 'url' in value && 'column' in value;

/** Each value at any depth as `path: value`, and a stack frame as one `name (url:line:column)`. */
function linesOf(value: unknown, path: string, lines: string[] = []): string[] {
  if (typeof value !== 'object' || value === null) lines.push(`${path}: ${value}`);
  else if (isFrame(value)) lines.push(`${path}: ${formatFrame(value)}`);
  else {
    for (const [name, inner] of Object.entries(value)) {
      if (path) linesOf(inner, Array.isArray(value) ? `${path}[${name}]` : `${path}.${name}`, lines);
      else if (!PICTURES.includes(name)) linesOf(inner, name, lines);
    }
  }
  return lines;
}

/** Kept for each event, so that filtering a long live session does not describe it all again on each change. */
const searchTexts = new WeakMap<VitalsEvent, string>();

export function eventHolds(event: VitalsEvent, words: string[], session: Session): boolean {
  let text = searchTexts.get(event);
  if (text === undefined) {
    text = [formatInstant(event.time), titleOf(event) ?? '', ...linesOf(event, '')].join('\n').toLowerCase();
    searchTexts.set(event, text);
  }
  const missing = words.filter((word) => !text.includes(word));
  if (missing.length === 0) return true;
  // A context's name is not kept with the rest, since it gains a number when a namesake appears.
  const context = 'contextId' in event && session.realms.get(event.realm)?.contexts.get(event.contextId ?? '');
  return !!context && holdsAll(contextName(context).toLowerCase(), missing);
}

/** The values that hold one of the words, each cut down to the text around it. */
export function excerptsOf(event: VitalsEvent, words: string[]): string[] {
  return linesOf(event, '').flatMap((line) => {
    const lowerCase = line.toLowerCase();
    const word = words.find((each) => lowerCase.includes(each));
    if (!word) return [];
    const at = lowerCase.indexOf(word);
    const valueStart = line.indexOf(': ') + 2;
    const start = Math.max(at - EXCERPT_MARGIN, valueStart);
    const end = Math.max(at + word.length, valueStart) + EXCERPT_MARGIN;
    return `${line.slice(0, valueStart)}${start > valueStart ? '…' : ''}${line.slice(start, end)}${end < line.length ? '…' : ''}`;
  });
}
