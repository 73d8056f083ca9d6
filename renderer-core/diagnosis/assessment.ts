import type { Context } from '../context.ts';
import { blankScreens } from '../flat/screen.ts';
import type { FindingCode, ResourceReport, Stack, Verdict } from '../log/events.ts';
import { timing } from '../platform.ts';
import type { Cycle } from '../recovery/cycle.ts';
import { Program } from '../resources/programs.ts';
import type { Camera } from './camera.ts';
import { nameOf } from './findings.ts';
import { type Item, pairUp, takeInventory } from './inventory.ts';
import { coloursGone, difference, inkVanished, isFlat, sameSize } from './thumbnail.ts';
import type { Trial } from './trial.ts';
import type { Usage } from './usage.ts';

/** Shares of the picture. A caret or a counter may change without anything being wrong. */
const SAME = 0.001;
const NEGLIGIBLE = 0.005;
/** A moving object can cover some of what stood still. */
const COVERED = 0.15;
const STOPPED_MS = 250;

/** Something that is surely wrong with what the page draws. */
export interface Flaw {
  detail: string;
  /** Left out where the flaw has its finding already. */
  code?: FindingCode;
  item?: Item;
  createdAt?: Stack;
}

export interface Assessment {
  verdict: Verdict;
  reason: string;
  flaws: Flaw[];
  resources: ResourceReport[];
}

function countByKind(kinds: string[]): string {
  const counts = new Map<string, number>();
  for (const kind of kinds) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return [...counts].map(([kind, count]) => `${count} ${kind}${count > 1 ? 's' : ''}`).join(', ') || 'nothing';
}

const uniformsOf = ({ resource }: Item) => (resource instanceof Program && resource.link?.uniforms) || undefined;

/** Holds the page's objects against those that it had. `doubts` are absences that may have an innocent reason. */
function compareObjects(context: Context, trial: Trial, usage: Usage, inkKept: boolean) {
  const { baseline, stale, lastFrame, uniformsSet, blankTextures } = trial;
  const present = takeInventory(context, usage);
  const pairs = pairUp(baseline.items, present);
  const flaws: Flaw[] = [];
  const doubts = baseline.capabilities.flatMap((name) => (usage.capabilities.has(name) ? [] : `${name} is now off.`));
  let movedOn = false;

  const stillUsed = [...stale.keys()].filter((old) => (stale.get(old) as number) >= lastFrame);
  if (stillUsed.length) {
    const rebuilt = countByKind(present.flatMap(({ resource }) => resource?.kind ?? []));
    const old = countByKind(stillUsed.map((old) => (typeof old === 'string' ? 'extension object' : old.kind)));
    const code = context.shadow.ledger.size ? 'partlyRebuilt' : 'nothingRebuilt';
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
        createdAt: (heir ?? item).summary.stack,
      });
    if (resource && stillUsed.includes(resource)) return { ...summary, state: 'missing' };
    if (!heir || (origin && !heir.origin && !heir.inUse)) {
      if (!item.inUse || !(origin || uniformsOf(item))) return [];
      if (origin === 'gpu' && resource) flaw('existed only on the GPU and was not rendered again', 'partlyRebuilt');
      else doubts.push(`${nameOf(summary)} was in use and has not been made again.`);
      return { ...summary, state: 'missing' };
    }
    if (heir.inUse && origin && !heir.origin) flaw('is sampled while empty', 'sampledWhileEmpty');
    else if (heir.inUse && heir.resource && blankTextures.has(heir.resource))
      flaw('was filled from a canvas that is now blank', 'sampledWhileEmpty');
    else if (item.accumulates && heir.accumulates && !inkKept)
      flaw('was built up over many frames and has started again', 'accumulatedContentLost');

    const unset: string[] = [];
    for (const uniform of (heir.inUse && uniformsOf(heir)?.values()) || []) {
      const old = uniformsOf(item)?.get(uniform.name);
      if (!old?.values.some((value, index) => value !== uniform.values[index])) continue;
      if (!uniformsSet.has(uniform)) unset.push(`${old.name} (was ${old.describe().value.slice(0, 40)})`);
      else movedOn ||= !uniform.type.target;
    }
    if (unset.length) flaw(`was linked again without setting ${unset.slice(0, 10).join(', ')}`, 'uniformsDiffer');
    return { ...summary, state: flaws.length > found ? 'missing' : 'redrawn' };
  });
  return { flaws, doubts, movedOn, rows };
}

const moves = ({ earlier, latest }: Camera): boolean =>
  !!earlier && !!latest && difference(earlier.image, latest.image, 0) > 0;

/** What the page's recovery is worth so far. Pixels decide where they can, and the objects where the picture moves on. */
export function assess(context: Context, cycle: Cycle, trial: Trial, camera: Camera, usage: Usage): Assessment {
  const { baseline, frames, threw, lastFrameAt } = trial;
  const { earlier, latest: shot } = baseline.camera;
  const before = shot?.image;
  const after = camera.latest?.image;
  // A picture from before the last link may lack what that program drew, and so match a recovery that lacks it too.
  const outdated = !!shot && shot.time < baseline.linkedAt && shot.frame < baseline.camera.frames;
  const comparable = !!before && !!after && !outdated && sameSize(before, after);
  const changed = comparable ? difference(before, after) : 1;
  // A painting that starts again soon looks like an early picture of itself.
  const inkKept = comparable && (shot?.frame ?? 0) > camera.frames && !inkVanished(before, after);
  const { flaws, doubts, movedOn, rows } = compareObjects(context, trial, usage, inkKept);
  const result = (verdict: Verdict, reason: string, found = flaws): Assessment => ({
    verdict,
    reason,
    flaws: found,
    resources: verdict === 'recovered' ? rows.filter(({ state }) => state !== 'missing') : rows,
  });
  const listed = flaws
    .slice(0, 3)
    .map(({ detail }) => detail)
    .join(' ');

  if (!frames) {
    const madeAnything = context.shadow.ledger.size > 0;
    const untold = baseline.items.length > 0 && !context.host.hasRestoreListener(context.canvas);
    if (cycle.animated && context.host.isHidden())
      return result('unknown', 'The page is hidden, so it cannot draw.', []);
    if (!baseline.camera.frames && !threw && (madeAnything || !untold))
      return result('unknown', 'It shows no picture and has not drawn since the restore.', []);
    const detail = `The page has ${madeAnything ? '' : 'made nothing and '}not drawn since the restore.`;
    return result('failed', detail, madeAnything ? [] : [{ code: 'nothingRebuilt', detail }]);
  }
  const stopped = timing.now() - lastFrameAt > STOPPED_MS;
  if (threw && cycle.animated && stopped) return result('failed', 'The page threw, and stopped drawing.');
  const hadDetail = !!before && !isFlat(before);
  const [blank] =
    hadDetail && cycle.mayBeReal && !(context.canvas as HTMLCanvasElement).isConnected ? blankScreens(context) : [];
  if (blank) return result('failed', `It draws again, but ${blank}, which shows its output, is blank.`, []);
  const restarted = flaws.some(({ code }) => code === 'accumulatedContentLost');
  if (hadDetail && changed <= SAME && !restarted) return result('recovered', 'The picture is the same as before.', []);
  if (baseline.drew && !usage.frame)
    return result('failed', `None of its draws has worked since the restore. ${listed}`);
  if (!camera.frames && baseline.camera.frames) return result('failed', `The canvas has stayed blank. ${listed}`);
  const emptied = hadDetail && !!after && isFlat(after);
  if (flaws.length) return result(emptied && trial.stale.size ? 'failed' : 'partly', listed);
  if (changed <= NEGLIGIBLE) return result('recovered', 'The picture is the same as before.');

  // A page that draws on demand looks animated if it is lost just after a run of frames.
  const animated = cycle.animated && !stopped;
  const doubt = doubts.slice(0, 3).join(' ');
  const lastFrameKnown = shot?.frame === baseline.camera.frames && !animated;
  const heldStill = !!earlier && !moves(baseline.camera) && shot?.scene === baseline.scene;
  const gone =
    comparable && (earlier || lastFrameKnown)
      ? coloursGone(lastFrameKnown ? before : (earlier?.image ?? before), before, after)
      : 0;
  if (emptied) return result('failed', `The canvas has shown one flat colour since the restore. ${doubt}`);
  if (comparable && (lastFrameKnown || heldStill) && !movedOn && !(animated && moves(camera))) {
    const reason = `${Math.ceil(changed * 100)}% of a still picture differs from before. ${doubt}`;
    // Where the last frame was missed, the same colours in other places may be the page's own doing.
    return result(lastFrameKnown || gone > NEGLIGIBLE ? 'partly' : 'unknown', reason);
  }
  if (doubt) return result(!animated && !movedOn ? 'partly' : 'unknown', doubt);
  if (gone > COVERED) return result('unknown', 'It draws with new objects, but much that stood still looks different.');
  return result('recovered', 'It draws again, with new objects only and none of them empty.');
}
