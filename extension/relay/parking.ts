import browser from 'webextension-polyfill';
import { isVital } from '../../renderer-core/log/vital.ts';
import { DROP_REASONS, PARKING } from '../limits.ts';
import { type Batch, PARKED_PREFIX, type Parked, type Session } from '../messages.ts';
import { scrubbed } from '../scrubbed.ts';

/** What an entry takes besides its events, so that many small batches meet the limit too. */
const ENTRY_SIZE = 500;

const sizeOf = ({ events }: Batch): number => events.reduce((sum, { length }) => sum + length, ENTRY_SIZE);

function withoutSecrets(text: string): string {
  try {
    return JSON.stringify(JSON.parse(text), scrubbed);
  } catch {
    // The background counts it as not valid.
    return '';
  }
}

/** The batch's vital events, as far as they fit in `room`, and a count of the others. */
function essentials(batch: Batch, room: number): Batch {
  const events = batch.events.filter((event) => {
    const kept = isVital(event) && event.length <= room;
    if (kept) room -= event.length;
    return kept;
  });
  const dropped = { ...batch.dropped, [DROP_REASONS.gone]: batch.events.length - events.length };
  return { number: batch.number, events, dropped };
}

/**
 * Copies of unconfirmed batches in `storage.local`, which outlives the frame and needs no background. Chromium drops
 * a port, and all that was posted on it, if its frame goes while the background is still starting.
 */
export class Parking {
  readonly #relayId: string;
  readonly #sizes = new Map<number, number>();
  #size = 0;
  /** None may be skipped: history ignores a batch that is older than one it has. */
  #next = 1;

  constructor(relayId: string) {
    this.#relayId = relayId;
  }

  /** Past the limit, a frame that stays relies on its port, and one that is `leaving` keeps the essentials. */
  keep(batches: Batch[], session: Session, leaving: boolean): void {
    if (browser.extension.inIncognitoContext) return;
    const entries: Record<string, Parked> = {};
    for (const whole of batches) {
      if (whole.number !== this.#next) continue;
      const wholeSize = sizeOf(whole);
      const fits = this.#size + wholeSize <= PARKING.size;
      const room = PARKING.size + PARKING.reserve - this.#size - ENTRY_SIZE;
      if (!fits && (!leaving || room < 0)) break;
      const batch = fits ? whole : essentials(whole, room);
      const size = fits ? wholeSize : sizeOf(batch);
      this.#next++;
      this.#size += size;
      this.#sizes.set(batch.number, size);
      const events = batch.events.map(withoutSecrets);
      entries[this.#keyOf(batch.number)] = { relayId: this.#relayId, session, batch: { ...batch, events } };
    }
    // If storage fails, the port may yet deliver. The page's console is no place to say so.
    if (Object.keys(entries).length > 0) browser.storage.local.set(entries).catch(() => {});
  }

  /** The background has every batch up to this one. */
  release(received: number): void {
    this.#next = Math.max(this.#next, received + 1);
    for (const [number, size] of this.#sizes) {
      if (number > received) return;
      this.#sizes.delete(number);
      this.#size -= size;
      browser.storage.local.remove(this.#keyOf(number)).catch(() => {});
    }
  }

  #keyOf(number: number): string {
    return `${PARKED_PREFIX}${this.#relayId} ${number}`;
  }
}
