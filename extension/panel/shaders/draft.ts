/** What the user has typed into a program, held against what the page last reported of it. */
import type { EditResult } from '../../../injected/api.ts';
import type { EventOf, ShaderStage } from '../../../renderer-core/log/events.ts';
import { type Problem, parseCompilerLog } from './compiler-log.ts';

type Link = EventOf<'program'>;
/** A WGSL module has only its one source, and a GLSL program the other two. */
export type Stage = ShaderStage | 'module';
export type Sources = Record<Stage, string>;

export interface Draft {
  /** Only what the page has not accepted. Where a stage has nothing here, the editor follows the page. */
  typed: Partial<Sources>;
  /** The last edit that the page accepted, and its latest report before that. */
  accepted?: { sources: Sources; over: Link };
  refused?: { sources: Sources; stage?: ShaderStage; log: string };
}

export const NO_DRAFT: Draft = { typed: {} };
const STAGES = ['vertex', 'fragment', 'module'] as const;

export const areSame = (a: Sources, b: Sources): boolean => STAGES.every((stage) => a[stage] === b[stage]);

/** The editor has only one kind of line break, and would otherwise never match a source with CRLF. */
const withLineFeeds = (source = ''): string => source.replace(/\r\n?/g, '\n');

function sourcesOf({ shaders }: Link): Sources {
  const of = (stage: Stage) => withLineFeeds(shaders.find((each) => each.stage === stage)?.source);
  const stages: Stage[] = shaders[0]?.stage === 'module' ? ['module'] : ['vertex', 'fragment'];
  return Object.fromEntries(stages.map((stage) => [stage, of(stage)])) as Sources;
}

function reportedProblems({ state, shaders, log }: Link, stage: Stage): Problem[] {
  if (state === 'interrupted') return [];
  // After a compile error, the link's log only repeats that a shader did not compile.
  const ofLink = shaders.every(({ compiled }) => compiled) ? parseCompilerLog(log) : [];
  const all = [...parseCompilerLog(shaders.find((shader) => shader.stage === stage)?.log ?? ''), ...ofLink];
  return state === 'linked' ? all.map((problem) => ({ ...problem, severity: 'warning' })) : all;
}

export function viewOf({ typed, accepted, refused }: Draft, link: Link) {
  // The page's answer to an edit can arrive before its report of it.
  const unreported = accepted?.over === link ? accepted.sources : undefined;
  const inPage = unreported ?? sourcesOf(link);
  const shown = { ...inPage, ...typed };
  const edited = link.edited || (!!unreported && !areSame(unreported, sourcesOf(link)));
  const refusal = refused && areSame(refused.sources, shown) ? refused : undefined;
  const relinked = accepted && !edited && link.linkCount > accepted.over.linkCount;

  /** Messages hold only for the text that was compiled. */
  function problemsIn(stage: Stage): Problem[] {
    if (refusal) return (refusal.stage ?? stage) === stage ? parseCompilerLog(refusal.log) : [];
    return !unreported && shown[stage] === inPage[stage] ? reportedProblems(link, stage) : [];
  }

  return {
    shown,
    inPage,
    /** Whether the page runs an edit in place of its own source. */
    edited,
    unapplied: !areSame(shown, inPage),
    refused: !!refusal,
    /** The edit that the page replaced by linking the program again. */
    displaced: relinked ? accepted.sources : undefined,
    problemsIn,
  };
}

export type DraftView = ReturnType<typeof viewOf>;

export function afterTyping(draft: Draft, link: Link, sources: Partial<Sources>): Draft {
  const { inPage } = viewOf(draft, link);
  const typed = Object.entries({ ...draft.typed, ...sources });
  return {
    ...draft,
    typed: Object.fromEntries(typed.filter(([stage, text]) => text !== inPage[stage as Stage])),
  };
}

/** `link` is the report that was the latest when `sources` were sent. Typing since then is kept. */
export function afterAnswer(draft: Draft, link: Link, sources: Sources, answer: EditResult): Draft {
  if (!answer.ok) return { ...draft, refused: { sources, stage: answer.stage, log: answer.log } };
  return afterTyping({ typed: draft.typed, accepted: { sources, over: link } }, link, {});
}
