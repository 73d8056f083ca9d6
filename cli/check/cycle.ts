import { setTimeout as sleep } from 'node:timers/promises';
import { outcomeOf } from '../../renderer-core/log/outcome.ts';
import { namesOf, numbered } from '../../renderer-core/log/select.ts';
import type { Context } from '../../renderer-core/log/session.ts';
import { Camera, type View } from './camera.ts';
import { inject } from './faults.ts';
import { findingResult, findingResults, type Names } from './findings.ts';
import { hasFailed, isBlamed, judgeContext, type Subject } from './judge-context.ts';
import { type Baseline, baselineOf, judgePicture } from './judge-picture.ts';
import type { Monitor } from './monitor.ts';
import { differencePicture, identical, isFlat, type Picture, toDataUrl } from './pictures.ts';
import { type CheckOptions, type CycleResult, type Judgement, worst } from './result.ts';

const INTERVAL_MS = 200;
/** A picture is still once it has not changed for this long. It is also time for `protect` to copy new content. */
const STILL_MS = 1200;
/** One that moves or is blank is watched for longer, and its first third is put down to start-up. */
const WATCH_MS = 3000;
/** A recovery must hold for this many looks in a row. */
const CONFIRMATIONS = 2;
/** The layer takes its time over a bad verdict, in case the page is still rebuilding. */
const VERDICT_GRACE_MS = 10_000;
/** Enough to tell a moving picture from one that changed once. */
const KEPT_SHOTS = 12;

const UNSEEN_WORKER: Judgement = { verdict: 'unknown', reason: 'A canvas is drawn by a worker that is not monitored.' };

/** The canvases as they should look. */
export interface Reference {
  views: View[];
  baselines: Baseline[];
  /** Those that were alive then. One that a cycle has killed keeps its name and its canvas in the next. */
  contexts: Context[];
}

const column = (shots: Picture[][], index: number) => shots.map((shot) => shot[index]);

export async function takeReference(monitor: Monitor): Promise<Reference> {
  const camera = new Camera(monitor.page);
  const views = await camera.aim(await monitor.canvases());
  const shots = [await camera.shoot(views)];
  const start = Date.now();
  let still = { since: start, from: 0 };
  for (;;) {
    await sleep(INTERVAL_MS);
    const shot = await camera.shoot(views);
    const unchanged = shot.every((picture, index) => identical(picture, shots[still.from][index]));
    if (!unchanged) still = { since: Date.now(), from: shots.length };
    shots.push(shot);
    const isStill = Date.now() - still.since >= STILL_MS && unchanged;
    if ((isStill && !shot.some(isFlat)) || (Date.now() - start >= WATCH_MS && shots.length > 3)) {
      const telling = shots.slice(isStill ? still.from : Math.floor(shots.length / 3));
      const baselines = views.map((_, index) => baselineOf(column(telling, index)));
      return { views, baselines, contexts: await monitor.liveContexts() };
    }
  }
}

/** Injects the fault once, then watches until the page has recovered or its time is up. */
export async function runCycle(
  monitor: Monitor,
  { views, baselines, contexts: originals }: Reference,
  { fault, timeoutMs }: CheckOptions,
): Promise<Omit<CycleResult, 'cycle'>> {
  const camera = new Camera(monitor.page);
  const targets = new Map((await monitor.liveContexts()).map((context) => [context, context.lastCycle]));
  const names = namesOf([...new Set([...originals, ...targets.keys()])]);
  const pictured = new Map(originals.map((context) => [context, targets.get(context)]));
  monitor.exceptions.clear();
  await inject(fault, monitor);

  const deadline = Date.now() + timeoutMs;
  let shots: Picture[][] = [];
  let confirmed = 0;
  for (;;) {
    await sleep(INTERVAL_MS);
    const live = await monitor.liveContexts();
    const subjects = subjectsOf(targets, names, live, views.length >= targets.size);
    const allBack = subjects.every(({ cycle, replaced }) => replaced || (cycle && outcomeOf(cycle).by));
    const beingJudged = subjects.some(({ cycle }) => cycle && outcomeOf(cycle).status === 'judged');
    const timeIsUp = Date.now() > deadline + (beingJudged ? VERDICT_GRACE_MS : 0);
    if (!allBack) shots = [];
    if (!allBack && !timeIsUp) continue;

    // A page that is reloading cannot be photographed just now.
    const shot = await camera.shoot(views).catch((error) => (timeIsUp ? Promise.reject(error) : undefined));
    if (!shot) continue;
    shots = [...shots.slice(1 - KEPT_SHOTS), shot];
    // It takes more than one shot to see whether a picture moves.
    if (shots.length < 2 && allBack) continue;

    const shown = subjectsOf(pictured, names, live, true);
    const owners = views.map(({ contextId }) => shown.find(({ context }) => context.id === contextId));
    const pictures = owners.map((owner, index) =>
      judgePicture(baselines[index], column(shots, index), owner && hasFailed(owner)),
    );
    const contexts = subjects.map((subject) => judgeContext(subject, pictures, monitor.places.nameOf));
    const unseen = views.length > targets.size && monitor.hasUnmonitoredWorker;
    const judgements = [...contexts, ...pictures, ...(unseen ? [UNSEEN_WORKER] : [])];
    const overall = worst(judgements);
    confirmed = overall.verdict === 'recovered' ? confirmed + 1 : 0;
    if (confirmed < CONFIRMATIONS && !timeIsUp) continue;

    const labels = numbered(views.map(({ label }, index) => owners[index]?.label ?? label));
    const canvases = pictures.map(({ verdict, reason, difference }, index) => {
      const [{ last: before, motion }, after] = [baselines[index], shot[index]];
      return {
        label: labels[index],
        verdict,
        reason,
        animated: motion !== 'none',
        difference,
        pictures: {
          before: toDataUrl(before),
          after: toDataUrl(after),
          difference: toDataUrl(differencePicture(before, after)),
        },
      };
    });
    const filed = subjects.flatMap(({ cycle, replaced }) => (cycle && !replaced ? [...cycle.findings] : []));
    const findings = await findingResults(filed, monitor.places, names);
    // Only a screenshot may have seen the failure, and it too needs a fix and a place.
    for (const [index, { verdict, reason }] of pictures.entries()) {
      const suspects = owners[index] ? [owners[index]] : subjects;
      const isExplained = suspects.some(isBlamed);
      if (isExplained || verdict === 'recovered' || verdict === 'unknown') continue;
      const latest = { code: 'pictureDiffers', detail: reason, count: 1 } as const;
      findings.push(await findingResult({ latest, context: suspects[0]?.context }, monitor.places, names));
    }
    return {
      ...overall,
      undecided:
        overall.verdict === 'unknown' ? undefined : judgements.find(({ verdict }) => verdict === 'unknown')?.reason,
      contexts,
      canvases,
      findings,
      exceptions: await monitor.exceptions.results(monitor.places),
    };
  }
}

/** `targets` maps each context that was alive at the fault to its latest cycle then. */
function subjectsOf(
  targets: Map<Context, Context['lastCycle']>,
  names: Names,
  live: Context[],
  shown: boolean,
): Subject[] {
  const gone = [...targets.keys()].filter((context) => !live.includes(context));
  const allReplaced = live.filter((context) => !targets.has(context)).length >= gone.length;
  return [...targets].map(([context, earlier]) => ({
    context,
    label: names.get(context) as string,
    cycle: context.lastCycle === earlier ? undefined : context.lastCycle,
    replaced: allReplaced && gone.includes(context),
    shown,
  }));
}
