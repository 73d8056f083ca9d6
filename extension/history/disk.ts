const MB = 2 ** 20;
/** Below this much free space, history must not grow. Deleted rows free theirs late, and need room until then. */
const RESERVE = 128 * MB;
/** Below this, nothing is written: on a disk that is quite full, Chromium cannot even open history to delete from it. */
const FLOOR = 16 * MB;
const TRUSTED_MS = 5000;

export type Room = 'plenty' | 'low' | 'none';

/** The free space that the browser reports. With `unlimitedStorage` that is the disk's own. */
export class Disk {
  #free = 0;
  #measuredAt = 0;

  /** What would be left after writing `size` bytes. It asks the browser only now and then while there is plenty. */
  async roomAfter(size: number): Promise<Room> {
    if (Date.now() - this.#measuredAt > TRUSTED_MS || this.#free - size < RESERVE) {
      const estimate = await globalThis.navigator?.storage?.estimate().catch(() => undefined);
      this.#free = (estimate?.quota ?? Infinity) - (estimate?.usage ?? 0);
      this.#measuredAt = Date.now();
    }
    this.#free -= size;
    if (this.#free < FLOOR) return 'none';
    return this.#free < RESERVE ? 'low' : 'plenty';
  }
}
