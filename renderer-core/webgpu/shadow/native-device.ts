import { deferred } from '../../platform/deferred.ts';
import { quietly } from '../track/errors.ts';
import { BUFFER, MAP } from '../track/flags.ts';
import { unseen } from '../track/made.ts';

export const calls = { areDirect: false };

/** Runs calls of our own on native objects. Every wrapper passes them through, and none is kept. */
export function directly<T>(work: () => T): T {
  const { areDirect } = calls;
  calls.areDirect = true;
  try {
    return unseen(work);
  } finally {
    calls.areDirect = areDirect;
  }
}

/** One of the devices that stand, in turn, behind the page's. */
export class NativeDevice {
  readonly queue: GPUQueue;
  /** Resolves once the next one has taken its place, or the page has been told of the loss. */
  readonly succeeded = deferred<void>();
  /** Whether it got through the rebuild. No read on it is trusted before. */
  isSound: Promise<boolean> = Promise.resolve(true);
  /** The features and limits of the page's device that it does not have. */
  lacks: string[] = [];
  /** Set once its loss is known. A simulated one may leave it working for a while, and no answer counts from then on. */
  lostAt: number | undefined;
  /** How many of its mappings have memory that the page holds or is about to read, and what waits for the last to end. */
  mappingsInUse = 0;
  whenUnmapped: (() => void) | undefined;
  private readonly idleProbes: GPUBuffer[] = [];

  constructor(readonly raw: GPUDevice) {
    this.queue = raw.queue;
  }

  /** Runs calls of our own, and resolves with their error. */
  quietly(work: () => void): Promise<GPUError | undefined> {
    return directly(() => quietly(this, work));
  }

  /** A dead device answers everything as if all were well, except for `mapAsync`. */
  survives(): Promise<boolean> {
    return directly(async () => {
      const probe = this.idleProbes.pop() ?? this.raw.createBuffer({ size: 4, usage: BUFFER.MAP_READ });
      try {
        await probe.mapAsync(MAP.READ);
      } catch {
        return false;
      }
      probe.unmap();
      this.idleProbes.push(probe);
      return !this.lostAt;
    });
  }

  /** Has `fill` copy into a buffer of ours, and gives `take` its bytes. Resolves with the reason if that fails. */
  async read(
    size: number,
    fill: (encoder: GPUCommandEncoder, buffer: GPUBuffer) => void,
    take: (bytes: Uint8Array<ArrayBuffer>) => unknown,
  ): Promise<'refused' | 'lost' | undefined> {
    let buffer!: GPUBuffer;
    let mapped!: Promise<boolean>;
    try {
      const error = this.quietly(() => {
        buffer = this.raw.createBuffer({ size, usage: BUFFER.MAP_READ | BUFFER.COPY_DST });
        const encoder = this.raw.createCommandEncoder();
        fill(encoder, buffer);
        this.queue.submit([encoder.finish()]);
        mapped = buffer.mapAsync(MAP.READ).then(
          () => true,
          () => false,
        );
      });
      if (await error) return 'refused';
      const isGone = (): boolean => !!this.lostAt || buffer.mapState !== 'mapped';
      if (!(await mapped) || isGone()) return 'lost';
      await take(new Uint8Array(buffer.getMappedRange()));
      if (isGone()) return 'lost';
    } catch {
      // Main memory has no room.
      return 'refused';
    } finally {
      buffer?.destroy();
    }
  }
}
