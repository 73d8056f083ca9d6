import { openDB } from 'idb';
import { format1 } from '../log/samples.ts';

/** Makes the database as the first release did, with the format-1 log as batch 1 of `relay`. Gives it still open. */
export async function storeAsFormat1(session) {
  const { events } = format1();
  const json = JSON.stringify(events).slice(1, -1);
  const database = await openDB('history', 1, {
    upgrade(database) {
      database.createObjectStore('sessions', { keyPath: 'id' });
      database.createObjectStore('chunks');
    },
  });
  const sizes = { events: events.length, losses: 5, bytes: json.length, chunks: 1, lastChunkSize: json.length };
  const state = { imported: false, updatedAt: 2, formatVersion: 1, lastBatch: new Map([['relay', 1]]), unsaved: 0 };
  await database.put('sessions', { ...session, ...sizes, ...state });
  await database.put('chunks', json, [session.id, 0]);
  return database;
}
