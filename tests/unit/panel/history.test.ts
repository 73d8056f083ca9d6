import 'fake-indexeddb/auto';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { sessionsToMakeRoom } from '../../../extension/history/eviction.ts';
import { HistoryStore, pack } from '../../../extension/history/store.ts';
import { filterSessions } from '../../../extension/panel/history/session-filter.ts';
import { storeAsFormat1 } from '../extension/format-1-history.ts';
import { format1, sample } from '../log/samples.ts';

const session = (id) => ({ id, site: 'https://a.test', url: `https://a.test/${id}`, startedAt: 1 });
const batch = (seq, type = 'memoryReleased') => pack([sample(type, { seq })]);
const listed = async (store) => (await store.list()).sessions;

beforeEach(() => {
  globalThis.indexedDB = new IDBFactory();
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

test('history that was stored without summaries opens whole, and gains them', async () => {
  const { events } = format1();
  const old = await storeAsFormat1(session('old'));

  const store = new HistoryStore();
  expect(await store.read('old')).toMatchObject({ log: { events }, gap: undefined });
  await store.append(session('old'), 'relay', 2, batch(100, 'outOfMemory'));
  expect(await listed(store)).toMatchObject([{ losses: 5, startMissing: false, outOfMemory: { count: 2 } }]);
  expect((await old.get('sessions', 'old')).outOfMemory.count).toBe(2);
});

test('out-of-memory events are counted, the last ones listed, and their sessions found', async () => {
  const store = new HistoryStore();
  await store.append(session('calm'), 'relay', 1, batch(1));
  for (let seq = 1; seq <= 25; seq++) await store.append(session('hungry'), 'relay', seq, batch(seq, 'outOfMemory'));
  const sessions = await listed(store);
  const found = (kind, filter) => filterSessions(sessions, kind, filter).map(({ id }) => id);
  expect(sessions[1].outOfMemory).toMatchObject({ count: 25, latest: { length: 20 } });
  expect([found('Out of memory', ''), found('All sessions', 'TILES.js'), found('With a loss', '')]).toEqual([
    ['hungry'],
    ['hungry'],
    [],
  ]);
});

test('a session that is deleted while its page goes on says what is missing', async () => {
  const store = new HistoryStore();
  for (const seq of [1, 2]) await store.append(session('a'), 'relay', seq, batch(seq));
  await store.delete('a');
  await store.append(session('a'), 'relay', 3, batch(3));
  expect(await listed(store)).toMatchObject([{ startMissing: true }]);
  expect((await store.read('a')).gap).toMatchObject({ count: 2, reason: expect.stringMatching(/^Deleted/) });
});

test('room is made from the oldest sessions, and not at all for what could never fit', () => {
  const sessions = [3, 1, 2, 0].map((age) => ({ id: `${age}`, updatedAt: age, bytes: 100 }));
  expect(sessionsToMakeRoom(sessions, '0', 70)).toMatchObject([{ id: '1' }, { id: '2' }]);
  expect(sessionsToMakeRoom(sessions, '0', 301)).toEqual([]);
});

test('a disk that stays full does not cost the whole history', async () => {
  const store = new HistoryStore();
  for (let id = 0; id < 10; id++) await store.append(session(`${id}`), 'relay', 1, batch(1));
  const put = vi.spyOn(IDBObjectStore.prototype, 'put').mockImplementation(() => {
    throw new DOMException('', 'QuotaExceededError');
  });
  for (let seq = 1; seq <= 10; seq++)
    await expect(store.append(session('new'), 'relay', seq, batch(1))).rejects.toThrow();
  put.mockRestore();
  expect(await listed(store)).toHaveLength(8);
});

test('history stops growing before the disk is full, and writes nothing to one that is', async () => {
  const estimate = { quota: 1e9, usage: 0 };
  vi.stubGlobal('navigator', { storage: { estimate: async () => estimate } });
  const add = (store, id) => store.append(session(`${id}`), 'relay', 1, batch(1));
  for (let id = 10; id < 20; id++) await add(new HistoryStore(), id);

  estimate.usage = 0.95e9;
  const store = new HistoryStore();
  for (let id = 20; id < 26; id++) await add(store, id);
  const { sessions, deletedForRoom } = await store.list();
  expect([sessions[0].id, sessions.length, deletedForRoom]).toEqual(['16', 10, 6]);

  estimate.usage = 0.999e9;
  await expect(add(store, 26)).rejects.toMatchObject({ name: 'QuotaExceededError' });
});
