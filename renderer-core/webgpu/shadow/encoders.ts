import { stateOn } from '../../lifecycle/hooks.ts';
import { accessesOf, queriesIn } from './accesses.ts';
import type { Access } from './content.ts';
import { callOn, follow, Kept, keptOf, type Recipe } from './kept.ts';
import type { NativeDevice } from './native-device.ts';
import type { Shadow } from './shadow.ts';
import { Step } from './step.ts';

/** For each call: its method, how many arguments it has, and those. It is flat since a frame has thousands, and may end in unused room. */
export type Commands = unknown[];

/** An estimate of the memory behind a step, and behind an entry of its commands. */
const STEP_BYTES = 512;
const ENTRY_BYTES = 8;

function eachCall(commands: Commands, visit: (method: string, args: unknown[]) => void): void {
  for (let at = 0; commands[at]; at += 2 + (commands[at + 1] as number))
    visit(commands[at] as string, commands.slice(at + 2, at + 2 + (commands[at + 1] as number)));
}

function replay(encoder: object, commands: Commands): object {
  eachCall(commands, (method, args) => callOn(encoder, method, args));
  return encoder;
}

/** Adds what the objects among some commands read or write. */
function gather(commands: Commands, side: 'reads' | 'writes', found: Access[]): Access[] {
  for (const entry of commands) {
    if (typeof entry !== 'object') continue;
    const kept = keptOf(entry);
    if (kept) for (const access of kept[side]) found.push(access);
    else if (Array.isArray(entry)) gather(entry, side, found);
  }
  return found;
}

/** Whether any bind group of the device can be written through. Until then a pass's commands need no look. */
export const bindingsOf = stateOn((_: Shadow) => ({ areWritable: false }));

/** A pass's encoder, or a bundle's. */
export class Recorder extends Kept {
  commands: Commands = [];
  /** How many entries those have. */
  length = 0;

  add(method: string, args: unknown[]): void {
    for (const entry of [method, args.length, ...args]) this.commands[this.length++] = entry;
  }

  /** The same for the most frequent calls, with no array. */
  note(method: string, count: number, a?: unknown, b?: unknown, c?: unknown, d?: unknown, e?: unknown): void {
    const { commands, length } = this;
    commands[length] = method;
    commands[length + 1] = count;
    if (count > 0) commands[length + 2] = a;
    if (count > 1) commands[length + 3] = b;
    if (count > 2) commands[length + 4] = c;
    if (count > 3) commands[length + 5] = d;
    if (count > 4) commands[length + 6] = e;
    this.length = length + 2 + count;
  }

  /** Gives the commands so far, and starts again. */
  take(): Commands {
    const { commands } = this;
    commands.length = this.length;
    this.commands = [];
    this.length = 0;
    return commands;
  }

  override make(): object {
    return replay(super.make(), this.commands);
  }
}

export class KeptPass extends Recorder {
  /** How many passes its frame had begun before it. */
  place = 0;

  /** Its encoder makes it again, with the rest of its commands. */
  protected override refresh(): object {
    keptOf(this.recipe.maker)?.native();
    // One that has ended is in no encoder any more, and calls on it only raise errors.
    if (this.epoch !== this.shadow.epoch) {
      this.backing = this.shadow.remake(() => endedPass(this.shadow.native, this.recipe));
      this.epoch = this.shadow.epoch;
    }
    return this.backing;
  }
}

function endedPass({ raw }: NativeDevice, { method, args }: Recipe): object {
  return replay(callOn(raw.createCommandEncoder(), method, args), ['end', 0]);
}

export class KeptBundle extends Kept {
  commands: Commands = [];
  private found: Partial<Record<'reads' | 'writes', Access[]>> = {};

  override get reads(): readonly Access[] {
    this.found.reads ??= [...new Set(gather(this.commands, 'reads', []))];
    return this.found.reads;
  }

  override get writes(): readonly Access[] {
    this.found.writes ??= [...new Set(gather(this.commands, 'writes', []))];
    return this.found.writes;
  }

  override make(): object {
    const { maker, method, args } = this.recipe;
    const encoder = follow((keptOf(maker) as Recorder).recipe);
    return callOn(replay(encoder, this.commands), method, args);
  }
}

/** A command of an encoder: a copy, or a whole pass. */
export class Work extends Step {
  readonly kind = 'work';
  private found: Partial<Record<'reads' | 'writes', Access[]>> = {};

  constructor(
    private readonly shadow: Shadow,
    readonly method: string,
    private readonly args: unknown[],
    private readonly commands: Commands = [],
  ) {
    super();
  }

  override get reads(): readonly Access[] {
    this.found.reads ??= gather(this.commands, 'reads', accessesOf(this.method, this.args).reads);
    return this.found.reads;
  }

  get writes(): readonly Access[] {
    this.found.writes ??= this.findWrites();
    return this.found.writes;
  }

  private findWrites(): Access[] {
    const { writes } = accessesOf(this.method, this.args);
    const querySet = (this.args[0] as GPURenderPassDescriptor | undefined)?.occlusionQuerySet;
    if (querySet) {
      const queries: number[] = [];
      eachCall(this.commands, (method, [index]) => method === 'beginOcclusionQuery' && queries.push(index as number));
      writes.push(...queriesIn(querySet, queries));
    }
    return bindingsOf(this.shadow).areWritable ? [...new Set(gather(this.commands, 'writes', writes))] : writes;
  }

  weigh(): number {
    this.bytes = STEP_BYTES + this.commands.length * ENTRY_BYTES;
    return this.bytes;
  }

  /** Returns the pass, if it is one. */
  encode(encoder: object): object {
    return replay(callOn(encoder, this.method, this.args), this.commands);
  }

  redo({ raw, queue }: NativeDevice): void {
    queue.submit([encodeAll(raw, [this]).finish()]);
  }
}

/** `isInvalid` gives an encoder that cannot be finished. */
export function encodeAll(raw: GPUDevice, works: Work[], isInvalid = false): GPUCommandEncoder {
  const encoder = raw.createCommandEncoder();
  if (isInvalid) encoder.popDebugGroup();
  for (const work of works) work.encode(encoder);
  return encoder;
}

/** A command encoder, or the command buffer that it has become. */
export class KeptEncoder extends Kept {
  works: Work[] = [];
  /** It was used in a way that its list of commands does not show: during a pass, or after it was finished. */
  isInvalid = false;
  isSubmitted = false;
  /** The pass that has not ended, which is the last of its works. */
  pass: KeptPass | undefined;

  override make(): object {
    const { works, pass, shadow } = this;
    const encoder = encodeAll(shadow.native.raw, pass ? works.slice(0, -1) : works, this.isInvalid);
    if (pass) Object.assign(pass, { backing: works[works.length - 1].encode(encoder), epoch: shadow.epoch });
    return this.recipe.method === 'finish' ? encoder.finish() : encoder;
  }
}

/** A submit is void as a whole if one command is invalid, and only the GPU process knows whether one is. */
export class Submit extends Step {
  readonly kind = 'submit';
  readonly works: Work[] = [];
  /** Undefined until the witness has told. */
  ran: boolean | undefined;
  /** Earlier work was dropped on the strength of it. */
  isReliedOn = false;

  constructor(
    private readonly buffers: Work[][],
    readonly serial: number,
  ) {
    super();
    for (const works of buffers) {
      for (const work of works) {
        this.works.push(work);
        this.bytes += work.weigh();
      }
    }
  }

  override get reads(): readonly Access[] {
    return this.works.flatMap(({ reads }) => reads);
  }

  get writes(): readonly Access[] {
    return this.works.flatMap(({ writes }) => writes);
  }

  encode({ raw }: NativeDevice): GPUCommandBuffer[] {
    return this.buffers.map((works) => encodeAll(raw, works).finish());
  }

  redo(native: NativeDevice): void {
    native.queue.submit(this.encode(native));
  }
}
