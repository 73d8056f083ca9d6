import { outcomeOf, stateOf } from '../../../renderer-core/log/outcome.ts';
import type { LinkedProgram } from '../../../renderer-core/log/select.ts';
import type { Context } from '../../../renderer-core/log/session.ts';
import type { Tone } from '../../../renderer-core/log/wording/cycles.ts';
import type { DraftView } from './draft.ts';

type Link = LinkedProgram['link'];

/** three.js leaves `SHADER_NAME` empty for a material without a name, but always defines this. */
const SHADER_TYPE = /^[ \t]*#define[ \t]+SHADER_TYPE[ \t]+(\w{1,100})/m;
const names = new WeakMap<Link, string>();

export function linkName(link: Link): string {
  const type = () => link.shaders.map(({ source }) => SHADER_TYPE.exec(source)?.[1]).find(Boolean);
  const name = names.get(link) ?? (link.name || `${type() ?? 'Program'} ${link.programId}`);
  names.set(link, name);
  return name;
}

export const programName = ({ link }: LinkedProgram): string => linkName(link);

/** The `seq` of the context's last loss that the layer did not undo. No program linked before it runs any more. */
export function lastFinalLoss({ cycles }: Context): number {
  let last = 0;
  for (const cycle of cycles.values()) {
    if (cycle.handOver || outcomeOf(cycle).by === 'page') last = Math.max(last, cycle.lost?.seq ?? 0);
  }
  return last;
}

/** `whyNotRunning` completes "Not running: ". */
export const PROGRAM_STATES = {
  compileError: { name: 'Compile error', tone: 'bad', whyNotRunning: 'it did not compile.' },
  linkError: { name: 'Link error', tone: 'bad', whyNotRunning: 'it did not link.' },
  interrupted: {
    name: 'Interrupted',
    tone: 'neutral',
    whyNotRunning: 'a context loss interrupted this link. That says nothing against the source.',
  },
  deleted: { name: 'Deleted', tone: 'neutral', whyNotRunning: 'the page deleted this program.' },
  lost: { name: 'Lost', tone: 'neutral', whyNotRunning: 'it was lost with its context.' },
  edited: { name: 'Edited', tone: 'warning', whyNotRunning: '' },
  linked: { name: 'Linked', tone: 'good', whyNotRunning: '' },
} satisfies Record<string, { name: string; tone: Tone; whyNotRunning: string }>;

export type ProgramState = keyof typeof PROGRAM_STATES;

export function stateOfLink({ state, shaders, edited }: Link): ProgramState {
  if (state === 'failed') return shaders.every(({ compiled }) => compiled) ? 'linkError' : 'compileError';
  return state === 'linked' && edited ? 'edited' : state;
}

export function programState({ link, deleted, context }: LinkedProgram, finalLoss: number): ProgramState {
  if (link.state === 'linked' && deleted) return 'deleted';
  if (link.state === 'linked' && (link.seq < finalLoss || stateOf(context) !== 'alive')) return 'lost';
  return stateOfLink(link);
}

/** Whether the text in the editor is what the page draws with, and if not, why. */
export function describeShown(state: ProgramState, draft: DraftView, live: boolean): [text: string, tone: Tone] {
  const { tone, whyNotRunning } = PROGRAM_STATES[state];
  if (whyNotRunning) return [`Not running: ${whyNotRunning}`, tone];
  if (!live) return [`Recorded source${draft.edited ? ', with an edit' : ''}. This session is not live.`, 'neutral'];
  if (draft.refused) return ['The edit was not applied, so the page draws as before.', 'bad'];
  if (draft.unapplied) return ['Not running: your changes are not applied yet.', 'warning'];
  if (draft.edited) return ['Your edit is running. It shows when the page next draws.', 'good'];
  if (draft.displaced) return ['The page linked this program again, which ended your edit.', 'warning'];
  return ["The page's own source is running.", 'neutral'];
}
