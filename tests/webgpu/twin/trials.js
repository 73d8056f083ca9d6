// Runs each program on a device without the layer, and then on a protected one that is lost at a random point.
import { randomOf, runProgram } from './program.js';

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A frame has prototypes of its own, and the layer is not installed in it. */
async function twinsOf(seeds) {
  const frame = Object.assign(document.createElement('iframe'), { src: '/' });
  await new Promise((resolve) => document.body.appendChild(frame).addEventListener('load', resolve));
  const inside = frame.contentWindow;
  const [program, device] = [
    await inside.eval(`import('${import.meta.resolve('./program.js')}')`),
    await inside.kit.device(),
  ];
  const twins = [];
  device.onuncapturederror = (event) => event.preventDefault();
  for (const seed of seeds) {
    let points = 0;
    let last = 0;
    const point = (name) => {
      points++;
      if (name === 'last') last = points;
    };
    twins.push({ seed, answers: [...(await program.runProgram(device, seed, { point, rest() {} }))], last });
  }
  device.destroy();
  frame.remove();
  return twins;
}

async function trial({ seed, answers, last }, device, contextId, crash) {
  const { below, chance, pick } = randomOf(-seed - 2);
  const losses = new Set([1 + below(last), ...(!crash && chance(0.3) ? [1 + below(last)] : [])]);
  const row = () => vitals.contexts().find(({ id }) => id === contextId);
  let points = 0;
  let heard;
  device.onuncapturederror = (event) => event.preventDefault();
  void device.lost.then(({ message }) => {
    heard = message;
  });

  async function point() {
    if (!losses.has(++points)) return;
    const { generation, state } = row();
    if (crash) await crash();
    else void vitals.simulateGpuSwitch({ contextId, outageMs: pick([0, 200]) });
    // Sometimes the whole recovery falls between two calls.
    if (state === 'alive' && chance(0.4)) while (row().generation === generation && !heard) await sleep(50);
  }

  const got = await runProgram(device, seed, { point, rest: sleep }).catch((error) => [error.stack]);
  const events = () => vitals.exportLog().events.filter((event) => event.contextId === contextId);
  const verdictOf = () => events().find(({ type, cycle }) => type === 'verdict' && cycle === row().generation);
  while (!heard && !(row().state === 'alive' && verdictOf())) await sleep(50);
  const at = answers.findIndex((answer, index) => answer !== got[index]);
  const alarm = events().find(({ type }) => type === 'handOver' || type === 'unprotected');
  const { verdict, reason } = verdictOf() ?? {};
  const problem =
    (alarm && `${alarm.type}: ${alarm.detail}`) ||
    (at >= 0 && `answer ${at} is "${got[at]}", not "${answers[at]}"`) ||
    (verdict !== 'recovered' && `${verdict}: ${reason}`);
  device.destroy();
  return problem ? [`Seed ${seed}, lost at ${[...losses]} of ${last}: ${problem}`] : [];
}

/** The programs run side by side, and with `crashes` they share one real crash. Gives their problems. */
export async function runTrials(seeds, crashes) {
  const twins = await twinsOf(seeds);
  const devices = [];
  for (const _ of seeds) devices.push([await kit.device(), vitals.contexts().at(-1).id]);
  const crashed = Promise.withResolvers();
  let unready = seeds.length;
  const crash = () => {
    if (--unready === 0) crashed.resolve(crashGpu());
    return crashed.promise;
  };
  let unfinished = seeds.length;
  const trials = twins.map((twin, index) =>
    trial(twin, ...devices[index], crashes && crash).finally(() => unfinished--),
  );
  while (unfinished) await kit.gpuSkip(50);
  return (await Promise.all(trials)).flat();
}
