import { Hook } from '../../lifecycle/hooks.ts';
import { timing } from '../../platform/timing.ts';
import type { Submit } from '../shadow/encoders.ts';
import { directly, type NativeDevice } from '../shadow/native-device.ts';
import type { Shadow } from '../shadow/shadow.ts';
import type { Device } from '../track/device.ts';
import { BUFFER } from '../track/flags.ts';

const SLOTS = 1024;
const MOST_READY = 64;

/** The GPU has finished these submits, and each knows whether it ran. */
export const witnessed = new Hook<Device, Submit[]>();

/**
 * Tells which submits ran. An error scope would take the error from the page, and a dead device raises none. So each
 * submit gets one more command, which clears a word in a buffer of ones.
 */
class Witness {
  private readonly ones = new Uint32Array(SLOTS).fill(1);
  private readonly buffer: GPUBuffer;
  private marked: Submit[] = [];
  /** By slot. They are made between frames, as many as the last ones have used. */
  private readonly marks: (GPUCommandBuffer | undefined)[] = [];
  private readonly reads = new Map<Promise<unknown>, number>();

  constructor(
    private readonly device: Device,
    private readonly native: NativeDevice,
  ) {
    this.buffer = native.raw.createBuffer({ size: SLOTS * 4, usage: BUFFER.COPY_SRC | BUFFER.COPY_DST });
    native.queue.writeBuffer(this.buffer, 0, this.ones);
  }

  /** How long the GPU has left a read unanswered. */
  get stalledMs(): number {
    const [since] = this.reads.values();
    return since === undefined ? 0 : timing.now() - since;
  }

  get isReading(): boolean {
    return this.reads.size > 0;
  }

  get hasNews(): boolean {
    return this.marked.length > 0;
  }

  /** The command buffer to add to a submit. */
  mark(submit: Submit): GPUCommandBuffer {
    if (this.marked.length === SLOTS) void this.read();
    const slot = this.marked.push(submit) - 1;
    const mark = this.marks[slot] ?? directly(() => this.encode(slot));
    this.marks[slot] = undefined;
    return mark;
  }

  private encode(slot: number): GPUCommandBuffer {
    const encoder = this.native.raw.createCommandEncoder();
    encoder.clearBuffer(this.buffer, slot * 4, 4);
    return encoder.finish();
  }

  /** Resolves once it has told of every submit so far, or the device has died. */
  read(): Promise<unknown> {
    const { native, marked, reads } = this;
    if (marked.length) {
      this.marked = [];
      const size = marked.length * 4;
      const reading = native
        .read(
          size,
          (encoder, target) => encoder.copyBufferToBuffer(this.buffer, 0, target, 0, size),
          (bytes) => {
            for (const [slot, submit] of marked.entries()) submit.ran = !bytes[slot * 4];
          },
        )
        .then((failure) => {
          // That of a dead device stays, since it tells how long the GPU had hung.
          if (failure === 'lost') return;
          reads.delete(reading);
          if (failure) this.device.stopProtecting('unmodelled', 'There is no memory left to follow the queue with.');
          else witnessed.notify(this.device, marked);
        });
      reads.set(reading, timing.now());
      directly(() => {
        native.queue.writeBuffer(this.buffer, 0, this.ones, 0, marked.length);
        for (let slot = 0; slot < Math.min(marked.length + 1, MOST_READY); slot++)
          this.marks[slot] ??= this.encode(slot);
      });
    }
    return Promise.all(reads.keys());
  }
}

const witnesses = new WeakMap<NativeDevice, Witness>();

export function witnessOf({ device, native }: Shadow): Witness {
  const witness = witnesses.get(native) ?? directly(() => new Witness(device, native));
  witnesses.set(native, witness);
  return witness;
}
