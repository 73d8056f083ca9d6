import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB } from 'idb';
import { FORMAT_VERSION, LOG_FORMAT, type SessionLog, type VitalsEvent } from '../../renderer-core/log/events.ts';
import { LIMITS } from '../../renderer-core/log/limits.ts';
import { DROP_REASONS, HISTORY, type HistoryLimits } from '../limits.ts';
import type { Session } from '../messages.ts';
import type { History, MemorySummary, SessionInfo } from '../panel-client.ts';
import { Disk } from './disk.ts';
import { sessionsToEvict, sessionsToMakeRoom } from './eviction.ts';
import { joinSummaries, NEVER_OUT_OF_MEMORY, summariseMemory } from './memory-summary.ts';

export const DATABASE = 'history';
const DATABASE_VERSION = 1;
/** Small batches join the last chunk up to this size, so that a long session is few rows. */
const CHUNK_SIZE = 32_768;
const EVICT_EVERY_BYTES = 262_144;
/** If deleting sessions gave no room, something else is filling the disk. Trying at each batch would empty history. */
const MAKE_ROOM_PAUSE_MS = 10 * 60_000;
const START_DELETED = 'Deleted from history while the page was open';

/** Rows that an earlier release stored lack the optional fields. */
interface SessionRow extends Omit<SessionInfo, 'outOfMemory' | 'startMissing'> {
  outOfMemory?: MemorySummary;
  startMissing?: boolean;
  /** How many other sessions were deleted for it because the disk was full. */
  deletedForRoom?: number;
  /** Of the events in its chunks. */
  formatVersion: number;
  chunks: number;
  lastChunkSize: number;
  /** The last batch taken from each relay, so that one sent twice is stored once. */
  lastBatch: Map<string, number>;
  unsaved: number;
}

interface Schema extends DBSchema {
  sessions: { key: string; value: SessionRow };
  /** Events as JSON, separated by commas: far quicker to store and read than objects. */
  chunks: { key: [sessionId: string, index: number]; value: string };
}

type Writing = IDBPTransaction<Schema, ['sessions', 'chunks'], 'readwrite'>;

export interface Packed {
  /** A JSON array without its brackets. */
  json: string;
  events: number;
  losses: number;
  outOfMemory: MemorySummary;
}

export function pack(events: VitalsEvent[], replacer?: (key: string, value: unknown) => unknown): Packed {
  return {
    json: JSON.stringify(events, replacer).slice(1, -1),
    events: events.length,
    losses: events.filter(({ type }) => type === 'contextLost').length,
    outOfMemory: summariseMemory(events),
  };
}

export const unpack = (json: string): VitalsEvent[] => JSON.parse(`[${json}]`);

const chunksOf = (id: string) => IDBKeyRange.bound([id, 0], [id, Infinity]);

function infoOf(row: SessionRow): SessionInfo {
  const { id, site, url, startedAt, updatedAt, imported, events, losses, bytes } = row;
  const { outOfMemory = NEVER_OUT_OF_MEMORY, startMissing = false } = row;
  return { id, site, url, startedAt, updatedAt, imported, events, losses, outOfMemory, bytes, startMissing };
}

/** How many events came before these, going by each realm's own numbering. */
function countEarlier(events: VitalsEvent[]): number {
  const first = new Map<string, number>();
  for (const { type, realm, seq } of events) {
    // The extension numbers its own `dropped` events with gaps.
    if (type !== 'dropped') first.set(realm, Math.min(first.get(realm) ?? seq, seq));
  }
  return [...first.values()].reduce((sum, seq) => sum + Math.max(seq - 1, 0), 0);
}

function emptyRow(session: Session, imported: boolean): SessionRow {
  const counts = {
    events: 0,
    losses: 0,
    bytes: 0,
    chunks: 0,
    lastChunkSize: 0,
    unsaved: 0,
    outOfMemory: NEVER_OUT_OF_MEMORY,
  };
  return { ...session, ...counts, imported, updatedAt: 0, formatVersion: FORMAT_VERSION, lastBatch: new Map() };
}

/** Session history in IndexedDB, shared by the background and every panel. */
export class HistoryStore {
  readonly #limits: HistoryLimits;
  readonly #changes = new BroadcastChannel(DATABASE);
  #opening: Promise<IDBPDatabase<Schema>> | undefined;
  readonly #disk = new Disk();
  /** Bytes deleted for lack of space, less those written since. */
  #roomMade = 0;
  #mayMakeRoomAt = 0;

  constructor(limits = HISTORY) {
    this.#limits = limits;
  }

  /** Calls `listener` when another `HistoryStore` writes. This one's own writes do not call it. */
  onChange(listener: () => void): void {
    this.#changes.addEventListener('message', listener);
  }

  /**
   * Resolves false if the session is at its limit, and the events were only counted.
   * `missed` events came earlier, while storage was failing.
   */
  append(session: Session, relayId: string, batch: number, packed: Packed, missed = 0): Promise<boolean> {
    return this.#writeMakingRoom(session.id, packed.json.length, async (tx) => {
      const row = (await tx.objectStore('sessions').get(session.id)) ?? emptyRow(session, false);
      if (batch <= (row.lastBatch.get(relayId) ?? 0)) return true;
      row.startMissing ||= batch > 1 && !row.lastBatch.has(relayId) && missed + row.unsaved === 0;
      row.lastBatch.set(relayId, batch);
      const { bytes, events } = this.#limits.session;
      const fits = row.bytes + packed.json.length <= bytes && row.events + packed.events <= events;
      row.unsaved += missed + (fits ? 0 : packed.events);
      await this.#save(tx, row, fits ? [packed] : []);
      return fits;
    });
  }

  import(session: Session, events: VitalsEvent[]): Promise<SessionInfo> {
    const parts: Packed[] = [];
    for (let start = 0; start < events.length; start += 500) parts.push(pack(events.slice(start, start + 500)));
    const size = parts.reduce((sum, { json }) => sum + json.length, 0);
    return this.#writeMakingRoom(session.id, size, async (tx) => {
      const row = emptyRow(session, true);
      await this.#save(tx, row, parts);
      return infoOf(row);
    });
  }

  async list(): Promise<History> {
    const rows = await (await this.#open()).getAll('sessions');
    for (const row of rows) row.outOfMemory ??= await this.#summariseStored(row);
    const sessions = rows.map(infoOf);
    return {
      sessions: sessions.sort((a, b) => b.startedAt - a.startedAt),
      usedBytes: sessions.reduce((sum, { bytes }) => sum + bytes, 0),
      capBytes: this.#limits.total.bytes,
      deletedForRoom: rows.reduce((sum, { deletedForRoom = 0 }) => sum + deletedForRoom, 0),
    };
  }

  /** For each relay that history knows: its session, and the number of its last stored batch. */
  async progressByRelay(): Promise<Map<string, { session: Session; lastBatch: number }>> {
    const rows = await (await this.#open()).getAll('sessions');
    return new Map(
      rows.flatMap(({ id, site, url, startedAt, lastBatch: relays }) =>
        [...relays].map(([relayId, lastBatch]) => [relayId, { session: { id, site, url, startedAt }, lastBatch }]),
      ),
    );
  }

  /** `log` holds what was stored. If some events were not, `gap` is a `dropped` event that counts them. */
  async read(id: string): Promise<{ log: SessionLog; gap?: VitalsEvent } | undefined> {
    const tx = (await this.#open()).transaction(['sessions', 'chunks']);
    const [row, chunks] = await Promise.all([
      tx.objectStore('sessions').get(id),
      tx.objectStore('chunks').getAll(chunksOf(id)),
    ]);
    if (!row) return;
    const { url, startedAt, updatedAt: time, unsaved, startMissing } = row;
    const events = chunks.flatMap(unpack);
    const count = unsaved + (startMissing ? Math.min(countEarlier(events), LIMITS.events) : 0);
    const reason = [startMissing && START_DELETED, unsaved && DROP_REASONS.unsaved].filter(Boolean).join('; ');
    return {
      log: { format: LOG_FORMAT, formatVersion: FORMAT_VERSION, url, startedAt, events },
      gap: count ? { type: 'dropped', realm: 'history', seq: 1, time, count, reason } : undefined,
    };
  }

  async delete(...ids: string[]): Promise<void> {
    await this.#write((tx) => Promise.all(ids.map((id) => this.#remove(tx, id))));
  }

  async #save(tx: Writing, row: SessionRow, parts: Packed[]): Promise<void> {
    const chunks = tx.objectStore('chunks');
    const bytesBefore = row.bytes;
    for (const { json, events, losses, outOfMemory } of parts) {
      const joins = row.chunks > 0 && row.lastChunkSize + json.length < CHUNK_SIZE;
      const text = joins ? `${await chunks.get([row.id, row.chunks - 1])},${json}` : json;
      if (!joins) row.chunks++;
      await chunks.put(text, [row.id, row.chunks - 1]);
      row.lastChunkSize = text.length;
      row.bytes += json.length;
      row.events += events;
      row.losses += losses;
      row.outOfMemory &&= joinSummaries(row.outOfMemory, outOfMemory);
    }
    row.updatedAt = Date.now();
    await tx.objectStore('sessions').put(row);
    // Eviction reads every session's row, so it runs only when this one has grown by another step.
    if (Math.ceil(row.bytes / EVICT_EVERY_BYTES) === Math.ceil(bytesBefore / EVICT_EVERY_BYTES)) return;
    for (const id of sessionsToEvict(await tx.objectStore('sessions').getAll(), row, this.#limits)) {
      await this.#remove(tx, id);
    }
  }

  async #remove(tx: Writing, id: string): Promise<void> {
    await Promise.all([tx.objectStore('sessions').delete(id), tx.objectStore('chunks').delete(chunksOf(id))]);
  }

  /** Works out the summary that an older row lacks, and stores it so that this is done once. */
  async #summariseStored({ id, events }: SessionRow): Promise<MemorySummary> {
    const chunks = await (await this.#open()).getAll('chunks', chunksOf(id));
    const outOfMemory = summariseMemory(chunks.filter((json) => json.includes('"outOfMemory"')).flatMap(unpack));
    // If storing fails, as on a full disk, it is worked out again next time.
    await this.#write(async (tx) => {
      const row = await tx.objectStore('sessions').get(id);
      if (row?.events === events) await tx.objectStore('sessions').put({ ...row, outOfMemory });
    }).catch(() => {});
    return outOfMemory;
  }

  /** Writes `size` bytes to a session. If the disk is full or nearly so, the oldest other sessions make way. */
  async #writeMakingRoom<T>(id: string, size: number, work: (tx: Writing) => Promise<T>): Promise<T> {
    let deleted = 0;
    const makeRoom = async () => {
      const doomed = sessionsToMakeRoom(await (await this.#open()).getAll('sessions'), id, size);
      // A transaction of its own: the browser lets through one that only deletes, even past the quota.
      if (doomed.length > 0) await this.delete(...doomed.map((each) => each.id));
      deleted += doomed.length;
      this.#roomMade += doomed.reduce((sum, { bytes }) => sum + bytes, 0);
      return doomed.length > 0;
    };
    const write = async () => {
      const room = await this.#disk.roomAfter(size);
      if (room === 'none') throw new DOMException('The disk is full.', 'QuotaExceededError');
      if (room === 'low' && this.#roomMade < size) await makeRoom();
      const result = await this.#write(async (tx) => {
        const done = await work(tx);
        const row = deleted > 0 && (await tx.objectStore('sessions').get(id));
        if (row) await tx.objectStore('sessions').put({ ...row, deletedForRoom: (row.deletedForRoom ?? 0) + deleted });
        return done;
      });
      this.#roomMade = Math.max(this.#roomMade - size, 0);
      this.#mayMakeRoomAt = 0;
      return result;
    };
    return write().catch(async (error) => {
      if (!isDiskFull(error) || Date.now() < this.#mayMakeRoomAt || !(await makeRoom())) throw error;
      this.#mayMakeRoomAt = Date.now() + MAKE_ROOM_PAUSE_MS;
      return write();
    });
  }

  async #write<T>(work: (tx: Writing) => Promise<T>): Promise<T> {
    const tx = (await this.#open()).transaction(['sessions', 'chunks'], 'readwrite');
    // When a transaction aborts, its requests say only that. The reason is on the transaction.
    const [result] = await Promise.all([work(tx as Writing), tx.done]).catch((error) =>
      Promise.reject(tx.error ?? error),
    );
    this.#changes.postMessage(null);
    return result;
  }

  #open(): Promise<IDBPDatabase<Schema>> {
    const forget = () => {
      this.#opening = undefined;
    };
    this.#opening ??= openDB<Schema>(DATABASE, DATABASE_VERSION, {
      upgrade(database) {
        database.createObjectStore('sessions', { keyPath: 'id' });
        database.createObjectStore('chunks');
      },
      blocking(_current, _wanted, event) {
        (event.target as IDBDatabase).close();
        forget();
      },
      terminated: forget,
    }).catch((error) => {
      forget();
      throw error;
    });
    return this.#opening;
  }
}

/** Chromium reports a full disk as an error of input or output where no quota stopped it first. */
const isDiskFull = (error: unknown): boolean =>
  error instanceof Error &&
  (error.name === 'QuotaExceededError' || /NO_SPACE|write blobs \(IOError/.test(error.message));

export function describeFailure(error: unknown): string {
  return isDiskFull(error)
    ? 'History is not being saved: the browser has no room left for it. Delete sessions or free some disk space.'
    : `History is not available: the browser's storage failed (${error}).`;
}
