import browser from 'webextension-polyfill';
import { isVital } from '../../renderer-core/log/vital.ts';
import { BACKUP_LIMITS, DROP_REASONS } from '../limits.ts';
import { BACKUP_PREFIX, type Backup, type Batch, type Session } from '../messages.ts';
import { scrubField } from '../scrub-field.ts';

/** An entry's overhead. Without it, many small batches could pass the limit unnoticed. */
const ENTRY_SIZE = 500;

const sizeOf = ({ events }: Batch): number => events.reduce((sum, { length }) => sum + length, ENTRY_SIZE);

function withoutSecrets(text: string): string {
  try {
    return JSON.stringify(JSON.parse(text), scrubField);
  } catch {
    // The background counts it as not valid.
    return '';
  }
}

/** The batch's vital events, as far as they fit in `room`, and a count of the others. */
function vitalPart(batch: Batch, room: number): Batch {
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
export class Backups {
  readonly #relayId: string;
  readonly #sizes = new Map<number, number>();
  #size = 0;
  /** The next batch to back up. None may be skipped, since history ignores a batch older than one it has. */
  #nextNumber = 1;

  constructor(relayId: string) {
    this.#relayId = relayId;
  }

  /** Past the size limit, only a frame that is `leaving` backs up more, and then only vital events. */
  keep(batches: Batch[], session: Session, leaving: boolean): void {
    if (browser.extension.inIncognitoContext) return;
    const entries: Record<string, Backup> = {};
    for (const whole of batches) {
      if (whole.number !== this.#nextNumber) continue;
      const wholeSize = sizeOf(whole);
      const fits = this.#size + wholeSize <= BACKUP_LIMITS.size;
      const room = BACKUP_LIMITS.size + BACKUP_LIMITS.reserve - this.#size - ENTRY_SIZE;
      if (!fits && (!leaving || room < 0)) break;
      const batch = fits ? whole : vitalPart(whole, room);
      const size = fits ? wholeSize : sizeOf(batch);
      this.#nextNumber++;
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
    this.#nextNumber = Math.max(this.#nextNumber, received + 1);
    for (const [number, size] of this.#sizes) {
      if (number > received) return;
      this.#sizes.delete(number);
      this.#size -= size;
      browser.storage.local.remove(this.#keyOf(number)).catch(() => {});
    }
  }

  #keyOf(number: number): string {
    return `${BACKUP_PREFIX}${this.#relayId} ${number}`;
  }
}
