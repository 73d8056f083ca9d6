/** The layer's timers run on a clock that the trial winds, so a trial is quick and the same on a busy machine. */

const realTimeout = setTimeout.bind(globalThis);
const timers = new Map();
let now = 1000;
let lastId = 0;

performance.now = () => now;
globalThis.setTimeout = (run, delay = 0, ...args) => {
  timers.set(++lastId, { run: () => run(...args), due: now + delay });
  return lastId;
};
globalThis.clearTimeout = (id) => timers.delete(id);

export const nextTask = () => scheduler.postTask(() => {});
export const reallyWait = (ms) => new Promise((resolve) => realTimeout(resolve, ms));

export async function advance(ms) {
  await nextTask();
  now += ms;
  for (const [id, { run, due }] of [...timers]) if (due <= now && timers.delete(id)) run();
  await nextTask();
}
