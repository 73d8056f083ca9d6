import 'fake-indexeddb/auto';
import { beforeEach, expect, test, vi } from 'vitest';
import { HistoryStore, pack } from '../../../extension/history/store.ts';
import { format1, migrated } from '../log/samples.ts';
import { storeAsFormat1 } from './format-1-history.ts';

const ROOMY = { bytes: 1e9, sessions: 1000 };
const limits = (changes = {}) => ({ total: ROOMY, site: ROOMY, session: { bytes: 1e9, events: 1e6 }, ...changes });
const session = (id, site = 'https://a.test') => ({ id, site, url: `${site}/`, startedAt: 1 });
const event = (seq, size = 0) => ({ type: 'dropped', realm: 'r', seq, time: 1, count: 1, reason: 'x'.repeat(size) });
const ids = async (store) => (await store.list()).sessions.map(({ id }) => id).sort();
const seqs = async (store, id) => (await store.read(id)).log.events.map(({ seq }) => seq);

async function fill(store, sessions, size = 0) {
  for (const each of sessions) {
    await store.append(each, 'relay', 1, pack([event(1, size)]));
    vi.setSystemTime(Date.now() + 2);
  }
}

beforeEach(() => {
  globalThis.indexedDB = new IDBFactory();
});

test('a batch that is sent twice is stored once', async () => {
  const store = new HistoryStore();
  for (const number of [1, 2, 1, 2, 3]) await store.append(session('a'), 'relay', number, pack([event(number)]));
  await store.append(session('a'), 'other relay', 1, pack([event(4)]));
  expect(await seqs(store, 'a')).toEqual([1, 2, 3, 4]);
});

test('small and large batches come back whole and in order', async () => {
  const store = new HistoryStore();
  const sizes = [0, 10, 40_000, 0, 20_000, 20_000, 5];
  for (const [index, size] of sizes.entries()) {
    await store.append(session('a'), 'relay', index + 1, pack([event(index, size)]));
  }
  expect((await store.read('a')).log.events).toEqual(sizes.map((size, index) => event(index, size)));
});

test('past the cap the oldest sessions go first', async () => {
  const store = new HistoryStore(limits({ total: { bytes: 3500, sessions: 100 } }));
  await fill(store, [session('a'), session('b', 'https://b.test'), session('c'), session('d'), session('e')], 1000);
  expect(await ids(store)).toEqual(['c', 'd', 'e']);
  expect((await store.list()).usedBytes).toBeLessThanOrEqual(3500);
  expect(await store.read('a')).toBeUndefined();
});

test("a site past its share loses its own sessions, not another site's older one", async () => {
  const store = new HistoryStore(limits({ total: { bytes: 1e9, sessions: 3 }, site: { bytes: 1e9, sessions: 2 } }));
  await fill(store, [session('kept', 'https://b.test'), session('1'), session('2'), session('3'), session('4')]);
  expect(await ids(store)).toEqual(['3', '4', 'kept']);
});

test('a full session keeps what it has and counts the rest', async () => {
  const store = new HistoryStore(limits({ session: { bytes: 1e9, events: 2 } }));
  expect(await store.append(session('a'), 'relay', 1, pack([event(1), event(2)]))).toBe(true);
  expect(await store.append(session('a'), 'relay', 2, pack([event(3), event(4), event(5)]))).toBe(false);
  expect(await seqs(store, 'a')).toEqual([1, 2]);
  expect((await store.read('a')).gap).toMatchObject({ type: 'dropped', count: 3 });
});

test('an imported log reads back equal, and deleting it leaves the others', async () => {
  const store = new HistoryStore();
  const events = Array.from({ length: 1234 }, (_, seq) => event(seq));
  await fill(store, [session('a')]);
  expect(await store.import(session('b'), events)).toMatchObject({ imported: true, events: 1234 });
  expect((await store.read('b')).log.events).toEqual(events);
  await store.delete('b');
  expect(await ids(store)).toEqual(['a']);
  expect(await seqs(store, 'a')).toEqual([1]);
  await store.delete('a');
  expect(await store.list()).toMatchObject({ sessions: [], usedBytes: 0 });
});

test('a session that format 1 stored opens whole', async () => {
  const { url, startedAt } = format1();
  (await storeAsFormat1({ ...session('a'), url, startedAt })).close();
  expect((await new HistoryStore().read('a')).log).toEqual(migrated());
});
