import { type Camera, expectedChange, moves, SHORT_RUN_FRAMES } from '../../diagnosis/camera.ts';
import { nameOf } from '../../diagnosis/findings.ts';
import { type Judgement, judge, SAME_PICTURE } from '../../diagnosis/judge.ts';
import {
  COVERED,
  coloursGone,
  difference,
  inkVanished,
  isFlat,
  NEGLIGIBLE,
  SAME,
  sameSize,
} from '../../diagnosis/thumbnail.ts';
import { blankScreens, screensOf } from '../../flat/screen.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import type { FindingCode, ResourceReport, Stack } from '../../log/events.ts';
import { ledgerOf } from '../../memory/ledger.ts';
import { isInDocument } from '../../platform/canvas.ts';
import { timing } from '../../platform/timing.ts';
import { describeUniform } from '../gl/uniforms.ts';
import { Program } from '../shadow/programs.ts';
import type { Resource } from '../shadow/resource.ts';
import { Texture } from '../shadow/textures.ts';
import type { Context } from '../track/context.ts';
import { hasExtension } from '../track/extensions.ts';
import { type Attempt, type Baseline, whyUnwanted } from './attempt.ts';
import { type Item, pairUp, takeInventory } from './inventory.ts';
import type { Usage } from './usage.ts';

const STOPPED_MS = 250;
/** A restore handler may draw this many frames by itself, with no loop behind it. */
const HANDLER_FRAMES = 2;

/** Something that is surely wrong with what the page draws. */
export interface Flaw {
  detail: string;
  /** Left out where the flaw has its finding already. */
  code?: FindingCode;
  item?: Item;
  stack?: Stack;
  createdAt?: Stack;
}

export interface Assessment extends Judgement {
  flaws: Flaw[];
  resources: ResourceReport[];
}

function countByKind(kinds: string[]): string {
  const counts = new Map<string, number>();
  for (const kind of kinds) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return [...counts].map(([kind, count]) => `${count} ${kind}${count > 1 ? 's' : ''}`).join(', ') || 'nothing';
}

const uniformsOf = ({ resource }: Item) => (resource instanceof Program && resource.link?.uniforms) || undefined;

/** The extension that an old texture's format needs, if the page had it and has not enabled it again. */
function forgottenExtension(context: Context, { extensions }: Baseline, old: Resource | null): string | undefined {
  const needed = old instanceof Texture && old.levels.find(Boolean)?.format.available;
  if (typeof needed !== 'string' || hasExtension(context, needed)) return;
  return extensions.find((name) => RegExp(needed, 'i').test(name));
}

/** Holds the page's objects against those that it had. `doubts` are absences that may have an innocent reason. */
function compareObjects(context: Context, attempt: Attempt, usage: Usage, inkKept: boolean) {
  const { baseline, stale, lastFrame, uniformsSet, blankTextures } = attempt;
  const present = takeInventory(context, usage);
  const pairs = pairUp(baseline.items, present);
  const flaws: Flaw[] = [];
  const doubts = baseline.capabilities.flatMap((name) => (usage.capabilities.has(name) ? [] : `${name} is now off.`));
  let movedOn = false;

  const stillUsed = [...stale.keys()].filter((old) => (stale.get(old) as number) >= lastFrame);
  if (stillUsed.length) {
    const rebuilt = countByKind(present.flatMap(({ resource }) => resource?.kind ?? []));
    const old = countByKind(stillUsed.map((old) => (typeof old === 'string' ? 'extension object' : old.kind)));
    const code = ledgerOf(context).entries.size ? 'partlyRebuilt' : 'nothingRebuilt';
    flaws.push({ code, detail: `Rebuilt: ${rebuilt}. Still used from before the loss: ${old}.` });
  }

  const rows = baseline.items.flatMap((item): ResourceReport | [] => {
    const { summary, origin, resource } = item;
    const heir = pairs.get(item);
    const found = flaws.length;
    const flaw = (detail: string, code?: FindingCode): unknown =>
      flaws.push({
        detail: `${nameOf((heir ?? item).summary)} ${detail}.`,
        code,
        item,
        // An engine makes the new one by itself, so only the old one may have a line of the page's.
        stack: heir?.summary.stack,
        createdAt: summary.stack,
      });
    if (resource && stillUsed.includes(resource)) return { ...summary, state: 'missing' };
    const extension = forgottenExtension(context, baseline, resource);
    const lacking = extension && `needs ${extension}, which was not asked for again after the restore`;
    if (!heir || (origin && !heir.origin && !heir.inUse)) {
      if (!item.inUse || !(origin || uniformsOf(item))) return [];
      if (lacking) flaw(lacking, 'deadExtension');
      else if (origin === 'gpu' && resource)
        flaw('existed only on the GPU and was not rendered again', 'partlyRebuilt');
      else doubts.push(`${nameOf(summary)} was in use and has not been made again.`);
      return { ...summary, state: 'missing' };
    }
    if (heir.inUse && origin && !heir.origin)
      flaw(lacking || 'is sampled while empty', lacking ? 'deadExtension' : 'sampledWhileEmpty');
    else if (heir.inUse && heir.resource && blankTextures.has(heir.resource))
      flaw('was filled from a canvas that is now blank', 'sampledWhileEmpty');
    else if (item.accumulates && heir.accumulates && !inkKept)
      flaw('was built up over many frames and has started again', 'accumulatedContentLost');

    const unset: string[] = [];
    for (const uniform of (heir.inUse && uniformsOf(heir)?.values()) || []) {
      const old = uniformsOf(item)?.get(uniform.name);
      if (!old?.values.some((value, index) => value !== uniform.values[index])) continue;
      if (!uniformsSet.has(uniform)) unset.push(`${old.name} (was ${describeUniform(old).value.slice(0, 40)})`);
      else movedOn ||= !uniform.type.target;
    }
    if (unset.length) flaw(`was linked again without setting ${unset.slice(0, 10).join(', ')}`, 'uniformsDiffer');
    return { ...summary, state: flaws.length > found ? 'missing' : 'redrawn' };
  });
  return { flaws, doubts, movedOn, rows };
}

/** The page has not drawn since the restore. */
function assessSilence(context: Context, cycle: Cycle, attempt: Attempt, resources: ResourceReport[]): Assessment {
  const { baseline, threw, builtWhileLost } = attempt;
  const { host, canvas } = context;
  const madeAnything = ledgerOf(context).entries.size > 0;
  const untold = baseline.items.length > 0 && !host.hasRestoreListener(canvas);
  const hasNothingToShow = !baseline.camera.frames && !threw && (madeAnything || !(untold || builtWhileLost));
  const detail = `The page has ${madeAnything ? '' : 'made nothing and '}not drawn since the restore.`;
  const judgement = judge({
    unobservable:
      (cycle.atLoss.animated && host.isHidden() && 'The page is hidden, so it cannot draw.') ||
      (hasNothingToShow && 'It shows no picture and has not drawn since the restore.'),
    notDrawing: detail,
    unwanted: whyUnwanted(context, attempt),
  });
  const neglect = cycle.atLoss.animated ? 'loopStopped' : 'notRedrawn';
  const flaw: Flaw = madeAnything
    ? { code: threw ? undefined : neglect, detail, stack: baseline.drawnAt }
    : { code: 'nothingRebuilt', detail };
  return { ...judgement, resources, flaws: judgement.verdict === 'failed' ? [flaw] : [] };
}

/** What the page's recovery is worth so far. Pixels decide where they can, and the objects where the picture moves on. */
export function assess(context: Context, cycle: Cycle, attempt: Attempt, camera: Camera, usage: Usage): Assessment {
  const { baseline, frames, threw, lastFrameAt } = attempt;
  const { earlier, latest: shot } = baseline.camera;
  const before = shot?.image;
  const after = camera.latest?.image;
  // A picture from before the last link may lack what that program drew, and so match a recovery that lacks it too.
  const outdated = !!shot && shot.time < baseline.linkedAt && shot.frame < baseline.camera.frames;
  // A canvas that draws for several others holds the picture of whichever it drew last.
  const takesTurns = !isInDocument(context.canvas) && screensOf(context.host, context).length > 1;
  const comparable =
    !!before && !!after && !outdated && sameSize(before, after) && !(takesTurns && difference(before, after) > SAME);
  const changed = comparable ? difference(before, after) : 1;
  // A painting that starts again soon looks like an early picture of itself.
  const inkKept = comparable && (shot?.frame ?? 0) > camera.frames && !inkVanished(before, after);
  const { flaws, doubts, movedOn, rows } = compareObjects(context, attempt, usage, inkKept);
  if (!frames) return assessSilence(context, cycle, attempt, rows);

  const listed = flaws
    .slice(0, 3)
    .map(({ detail }) => detail)
    .join(' ');
  const doubt = doubts.slice(0, 3).join(' ');
  const stopped = timing.now() - lastFrameAt > STOPPED_MS;
  // A page that draws on demand looks animated if it is lost just after a run of frames.
  const animated = cycle.atLoss.animated && !stopped;
  const hadDetail = !!before && !isFlat(before);
  const emptied = hadDetail && !!after && isFlat(after);
  const neverShown = !baseline.camera.frames && !!after && isFlat(after);
  const [screen] =
    hadDetail && cycle.mayBeReal && !isInDocument(context.canvas) ? blankScreens(context.host, context) : [];
  const restarted = flaws.some(({ code }) => code === 'accumulatedContentLost');
  // Only a doubt, since the animation may have come to its own end during the outage.
  const frozen =
    cycle.atLoss.animated &&
    baseline.streak >= SHORT_RUN_FRAMES &&
    moves(baseline.camera) &&
    stopped &&
    frames <= HANDLER_FRAMES &&
    !context.host.isHidden() &&
    'It was animating before the loss, and stopped just after the restore.';
  const screenBlank = screen && `It draws again, but ${screen}, which shows its output, is blank.`;

  const lastFrameKnown = shot?.frame === baseline.camera.frames && !animated;
  const heldStill = !!earlier && !moves(baseline.camera) && shot?.scene === baseline.scene;
  const gone =
    comparable && (earlier || lastFrameKnown)
      ? coloursGone(lastFrameKnown ? before : (earlier?.image ?? before), before, after)
      : 0;
  const isStill = comparable && (lastFrameKnown || heldStill) && !movedOn && !(animated && moves(camera));
  const stillDiffers = `${Math.ceil(changed * 100)}% of a still picture differs from before. ${doubt}`;

  const judgement = judge({
    notDrawing: threw && cycle.atLoss.animated && stopped && 'The page threw, and stopped drawing.',
    screenBlank,
    samePicture: hadDetail && changed <= SAME && !restarted && SAME_PICTURE,
    blank:
      (baseline.drew && !usage.frame && `None of its draws has worked since the restore. ${listed}`) ||
      (!camera.frames && baseline.camera.frames > 0 && `The canvas has stayed blank. ${listed}`) ||
      ((emptied || neverShown || flaws.some(({ code }) => code === 'nothingRebuilt')) && listed),
    contentMissing: listed,
    similarPicture: changed <= NEGLIGIBLE && SAME_PICTURE,
    flatPicture: emptied && `The canvas has shown one flat colour since the restore. ${doubt}`,
    // Where the last frame was missed, the same colours in other places may be the page's own doing.
    differentPicture: isStill ? (lastFrameKnown || gone > NEGLIGIBLE) && stillDiffers : !animated && !movedOn && doubt,
    doubt: isStill
      ? stillDiffers
      : frozen ||
        doubt ||
        ((gone > COVERED || (comparable && changed > expectedChange(baseline.camera))) &&
          'It draws with new objects, but much that stood still looks different.'),
    nothingWrong: 'It draws again, with new objects only and none of them empty.',
    unwanted: whyUnwanted(context, attempt),
  });
  const { verdict, observation } = judgement;
  if (frozen && !threw && verdict !== 'recovered')
    flaws.push({ code: 'loopStopped', detail: frozen, stack: baseline.drawnAt });
  return {
    ...judgement,
    flaws: screenBlank
      ? [{ code: 'screenBlank', detail: screenBlank, stack: usage.drawnAt }]
      : observation === 'samePicture'
        ? []
        : flaws,
    resources: verdict === 'recovered' ? rows.filter(({ state }) => state !== 'missing') : rows,
  };
}
