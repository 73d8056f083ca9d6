import { stateOn } from '../../lifecycle/hooks.ts';
import type { ResourceSummary } from '../../log/events.ts';
import { type LedgerEntry, newEntry, noteSize, objectsOf, type Tracked, track, untrack } from '../../memory/ledger.ts';
import { callerStack } from '../../platform/stack.ts';
import type { Device } from './device.ts';
import { BUFFER } from './flags.ts';
import { labelOfObject } from './identity.ts';
import { Made, madeOf, stamp } from './made.ts';
import { fitsLimits, textureBytes } from './sizes.ts';

/** Content that this many frames in a row have built on is taken to accumulate. */
const FRAMES_TO_BUILD_UP = 10;

/** What a buffer is for, by the usage flag that tells most. */
const PURPOSES: [flag: number, name: string][] = [
  [0x10, 'index'],
  [0x20, 'vertex'],
  [0x40, 'uniform'],
  [0x80, 'storage'],
  [0x100, 'indirect'],
  [0x3, 'staging'],
];

const counterOf = stateOn((_: Device) => ({ made: 0 }));

/** An object that the ledger lists. */
export abstract class Listed extends Made implements Tracked {
  readonly entry: LedgerEntry;

  constructor(
    owner: Made,
    kind: LedgerEntry['kind'],
    readonly label: string,
  ) {
    super(owner, kind);
    this.entry = newEntry(this, ++counterOf(owner.device).made, kind);
    if (owner.device.host.settings.stacks) this.entry.stack = callerStack();
  }

  summary(): ResourceSummary {
    const { id, kind, bytes, stack } = this.entry;
    return { id, kind, label: this.label, bytes, stack };
  }
}

/** For a sentence. A label of ours ends in the kind, and one of the page's may be anything. */
export const nameOf = ({ kind, label }: ResourceSummary): string =>
  !label || label.endsWith(kind) ? `The ${label || kind}` : `The ${kind} "${label}"`;

/** A buffer or a texture with its views, and where its content came from. */
export class Storage extends Listed {
  /** Who first filled it. Null while it is empty. */
  origin: 'page' | 'gpu' | null = null;
  /** A bind group has it. */
  bound = false;
  /** It has been the source of a copy, so the page may have its content. */
  copied = false;
  /** How many frames have written it on the GPU, and when the last one did. */
  writes = 0;
  writtenAt = 0;
  writtenFrame = 0;
  /** How many of those in a row have built on what it held. */
  buildingFrames = 0;

  constructor(
    owner: Made,
    kind: 'buffer' | 'texture',
    label: string,
    /** Equal for an object and the one that the page makes in its place after a loss. */
    readonly shape: string,
  ) {
    super(owner, kind, label);
  }

  get accumulates(): boolean {
    return this.buildingFrames >= FRAMES_TO_BUILD_UP;
  }
}

export const storageOf = (device: Device): Storage[] => objectsOf(device).filter((each) => each instanceof Storage);

/** Objects that a simulated budget has made invalid. They take no memory. */
export const refused = new WeakSet<object>();

function add(raw: object, storage: Storage, bytes: number, isValid: boolean): void {
  const { device, entry } = storage;
  stamp(raw, storage);
  if (storage.isStale || !isValid || refused.has(raw)) return;
  track(device, storage);
  noteSize(device, entry, bytes);
}

export function addBuffer(owner: Made, raw: GPUBuffer): void {
  const { size, usage } = raw;
  const purpose = PURPOSES.find(([flag]) => usage & flag)?.[1];
  const label = labelOfObject(raw) || (purpose ? `${purpose} buffer` : 'buffer');
  const buffer = new Storage(owner, 'buffer', label, `${size} ${usage}`);
  if (raw.mapState === 'mapped' || usage & BUFFER.MAP_WRITE) buffer.origin = 'page';
  add(raw, buffer, size, size <= owner.device.raw.limits.maxBufferSize);
}

export function addTexture(owner: Made, raw: GPUTexture): void {
  const { width, height, depthOrArrayLayers: depth, format, usage } = raw;
  const description = `${width}x${height}${depth > 1 ? `x${depth}` : ''} ${format} texture`;
  const texture = new Storage(owner, 'texture', labelOfObject(raw) || description, `${description} ${usage}`);
  add(raw, texture, textureBytes(raw), fitsLimits(raw, owner.device.raw.limits));
}

export function noteDestroyed(raw: object): void {
  const storage = madeOf(raw);
  if (storage instanceof Storage && !storage.isStale) untrack(storage.device, storage);
}
