import { signal } from '@preact/signals';
import { expect, test, vi } from 'vitest';
import { armedIn, leftOnWeakerGpu } from '../../../extension/panel/faults/armed.ts';
import { readFaults, readSwitchOptions } from '../../../extension/panel/faults/fault-form.ts';
import { createLosses } from '../../../extension/panel/faults/losses.ts';
import { sitesInTab } from '../../../extension/panel/modes.ts';
import { createRun } from '../../../extension/panel/run.ts';
import { story } from '../log/samples.ts';

const runOf = (...steps) => createRun({ id: '', url: 'https://a.test/', startedAt: 0 }, story(...steps));
const realm = (id, kind, fields) => ['realm', { realm: id, kind, installedBy: 'extension', ...fields }];
const draws = (id) => ['contextCreated', { realm: id }];
const arms = (id, armed) => ['faults', { realm: id, armed }];

function formOf(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  return form;
}

test.each([
  [{}, /Tick a fault/],
  [{ loseAtCall: 'on', call: '' }, /call to lose at must be a whole number/],
  [{ loseAtCall: 'on', call: '1e20' }, /from 1 to/],
  [{ loseAtCall: 'on', call: '1.5' }, /whole number/],
  [{ memoryBudget: 'on', megabytes: '-1' }, /budget in MB must be a number from 0/],
  [{ weakerGpu: 'on', 'limit:MAX_SAMPLES': '' }, /needs a lower limit/],
  [{ weakerGpu: 'on', 'limit:MAX_COMBINED_TEXTURE_IMAGE_UNITS': '7' }, /from 8 to/],
  [{ weakerGpu: 'on', 'limit:MAX_TEXTURE_SIZE': '8192' }, /from 1 to 8,191/],
])('the fault form refuses %j', (fields, message) => {
  expect(() => readFaults(formOf(fields), { limits: { MAX_TEXTURE_SIZE: 8192 } })).toThrow(message);
});

test('a bad value does not matter in a field that is not used', () => {
  expect(readFaults(formOf({ deletesThrow: 'on', call: '', megabytes: '-1' }))).toEqual({ deletesThrow: true });
  expect(readSwitchOptions(formOf({ neverRestore: 'on', repeat: '0' }))).toEqual({ restore: false });
});

test('a loss that has fired stays armed only where something draws', () => {
  const once = { loseAtCall: 5 };
  const fired = [realm('p', 'page'), draws('p'), realm('w', 'worker'), arms('p', once), arms('w', once), arms('p', {})];
  expect(armedIn(runOf(...fired).session, 0).faults).toEqual({});
  expect(armedIn(runOf(...fired, draws('w')).session, 0)).toMatchObject({ faults: once, stillToFire: [{ id: 'w' }] });
});

test('a frame that loaded later is missed, and one that has gone holds nothing', () => {
  const armed = { deletesThrow: true };
  const first = [realm('p', 'page'), realm('f', 'frame'), draws('f'), arms('p', armed), arms('f', armed)];
  const reloaded = [...first, ['contextCollected', { realm: 'f' }], realm('g', 'frame'), draws('g')];
  expect(armedIn(runOf(...reloaded).session, 0).missed).toMatchObject([{ id: 'g' }]);
  const silent = runOf(...first, arms('p', {})).session;
  expect([armedIn(silent, 0).faults, armedIn(silent, silent.lastTime).faults]).toEqual([armed, {}]);
});

test('a context is on the weaker GPU from a restore under that fault until the next restore', () => {
  const cycle = (number) => ['contextLost', 'contextRestored'].map((type) => [type, { cycle: number }]);
  const disarmed = [arms('r', { weakerGpu: {} }), ...cycle(1), arms('r', {})];
  const count = (steps) => leftOnWeakerGpu(runOf(...steps).session).length;
  const neverRestoredUnderIt = [...cycle(1), arms('r', { weakerGpu: {} }), arms('r', {})];
  expect([disarmed, [...disarmed, ...cycle(2)], neverRestoredUnderIt].map(count)).toEqual([1, 0, 0]);
});

test('a repeated loss waits for each verdict, and ends with its page', async () => {
  vi.useFakeTimers();
  const [created, ...cycle] = story(['contextCreated'], ['contextLost'], ['contextRestored'], ['verdict']);
  const live = signal(createRun({ id: '', url: '', startedAt: 0 }, [created]));
  const client = { simulateGpuSwitch: vi.fn(async () => {}) };
  const losses = createLosses(client, live);
  const done = losses.start({ repeat: 5 });
  for (const [events, rounds] of [
    [cycle.slice(0, 2), 1],
    [cycle.slice(2), 2],
  ]) {
    live.value.add(events);
    await vi.runAllTimersAsync();
    expect(client.simulateGpuSwitch).toHaveBeenCalledTimes(rounds);
  }
  live.value = null;
  await done;
  expect(client.simulateGpuSwitch).toHaveBeenCalledTimes(2);
  expect(losses.progress.value).toBeNull();
  vi.useRealTimers();
});

test('the mode in force is what each site reports, not what it is set to', () => {
  const settingsOf = () => ({ mode: 'protect', wrapWorkers: false });
  const sites = (run) => sitesInTab('https://a.test', run, settingsOf);
  const frame = realm('f', 'frame', { mode: 'protect', url: 'https://b.test/' });
  expect(sites(runOf(realm('p', 'page', { mode: 'observe' }), frame))).toMatchObject([
    { id: 'https://a.test', inForce: 'observe', stale: true },
    { id: 'https://b.test', inForce: 'protect', stale: false },
  ]);
  const ownLayer = runOf(realm('p', 'page', { mode: 'observe', installedBy: 'page' }));
  expect(sites(ownLayer)).toMatchObject([{ inForce: 'observe', stale: false }]);
  expect([sites(runOf()), sites(null)]).toMatchObject([[{ inForce: 'protect' }], [{ inForce: null }]]);
});

test('a worker whose start-up the faults missed is named, and one that was armed while running is not', () => {
  const armed = { loseAtStartUp: true };
  const worker = [realm('w', 'worker'), draws('w')];
  const late = (...steps) => armedIn(runOf(realm('p', 'page'), ...steps).session, 0).late.map(({ id }) => id);
  expect(late(arms('p', armed), ...worker, arms('w', armed))).toEqual(['w']);
  expect(late(...worker, arms('p', armed), arms('w', armed))).toEqual([]);
  expect(late(arms('p', armed), worker[0], arms('w', armed), worker[1])).toEqual([]);
});

test('a late start-up is named when nothing was on time, after the loss has fired or the frame has gone, until a disarm', () => {
  const due = ['faults', { realm: 'f', armed: { loseAtCall: 1 }, dueAtLoad: true }];
  const { session } = runOf(realm('f', 'frame'), draws('f'), due, arms('f', {}), ['contextCollected', { realm: 'f' }]);
  expect(armedIn(session, 0)).toMatchObject({ faults: {}, late: [{ id: 'f' }] });
  expect(armedIn(session, session.lastTime).late).toEqual([]);
});
