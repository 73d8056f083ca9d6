import type { Feature } from '../../../lifecycle/host.ts';
import { isObject } from '../../../platform/values.ts';
import type { Box } from '../../gl/box.ts';
import { type Buffer, recordBufferUpload } from '../../shadow/buffers.ts';
import { type Content, copiesOf } from '../../shadow/content.ts';
import type { Revision, Step } from '../../shadow/redo-log.ts';
import { recordTextureUpload, type TextureSurface } from '../../shadow/texture-levels.ts';
import { running } from '../../track/call.ts';
import type { Context } from '../../track/context.ts';
import type { WebGlHost } from '../../track/host.ts';
import { type Binding, Draft } from './bindings.ts';
import type { Stage } from './stage.ts';

/** Until content has been written in this many frames in a row, we cannot tell whether the page will write it again. */
const EARLY_FRAMES = 8;
/** What one frame may record on that chance alone. */
const MAX_EARLY_STEPS = 128;
const MAX_LIST_BYTES = 2 ** 16;

interface Write {
  content: Content;
  covers: boolean;
  /** What it held before the call, if that had a revision, or else whether its copy was exact. */
  before: Revision | boolean;
}

/** What the running call writes. */
const writes: Write[] = [];

/** The running call writes the content on the GPU. `recordCall` must follow. */
export function noteWrite(content: Content, covers: boolean, tainted: boolean, box?: Box): void {
  const { revision, dirty, overBudget } = content;
  const before = revision && revision.shape === content.shape ? revision : !dirty && !overBudget;
  writes.push({ content, covers, before });
  content.noteGpuWrite(covers, tainted, box);
}

/** The running call leaves the content as it was allocated, which needs no step but does change what a redo holds. */
export function noteErased(content: Content): void {
  writes.push({ content, covers: true, before: false });
  content.noteErased();
}

/** Later calls like the last will go unseen, and may write anywhere in what it did. */
export function noteUnseenWrites(contents: Content[]): void {
  for (const content of contents) content.changes?.note(content.version);
}

/** Whether a write to it would be recorded, as far as can be told before the write. */
export const mayRecord = (content: Content): boolean =>
  copiesOf(content.context).redo.isOpen(content.context) &&
  (content.accumulates || content.needed || content.streak <= EARLY_FRAMES || !content.isFastPaced);

function isWorthRecording(context: Context): boolean {
  const { clock } = context;
  if (!writes.some(({ content }) => content.dirty && mayRecord(content))) return false;
  if (writes.some(({ content }) => content.needed || (content.accumulates && content.streak > 1))) return true;
  return copiesOf(context).redo.addedIn(clock.frame) < MAX_EARLY_STEPS;
}

/** The page may change a list straight after the call. */
function copyArgument(draft: Draft, value: unknown): unknown {
  if (!isObject(value)) return value;
  const bytes = (value as ArrayLike<number>).length * 8;
  draft.possible &&= bytes <= MAX_LIST_BYTES;
  if (!draft.possible) return null;
  draft.bytes += bytes;
  return Array.from(value as ArrayLike<number>);
}

function takeDown(context: Context, method: string, args: unknown[], bindings: Binding[]): Step | null {
  const { redo } = copiesOf(context);
  const draft = new Draft(
    context,
    writes.map(({ content }) => content),
  );
  const copies = args.map((value) => copyArgument(draft, value));
  for (const binding of bindings) binding(draft);
  if (!draft.possible) return null;
  const { needs, setUps, bytes } = draft;
  const run = (stage: Stage): void => {
    for (const setUp of setUps) setUp(stage);
    stage.call(method, copies);
  };
  const step: Step = { needs, makes: [], bytes, needed: false, run };
  for (const { content, covers, before } of writes) {
    // A GPU write leaves the copy alone, so it can still be taken as what was there before.
    if (!covers) needs.push(isObject(before) ? before : redo.revise(content, before ? content.freeze() : null));
    const made = content.dirty ? redo.revise(content, null) : redo.present(content);
    if (content.dirty) made.step = step;
    step.makes.push(made);
  }
  return step;
}

/**
 * Puts the running call in the redo log, unless the page writes its targets anew in every frame. `bindingsOf` names
 * what the call depends on. Returns whether the next call like it should be recorded too.
 */
export function recordCall(context: Context, bindingsOf: () => Binding[] | null): boolean {
  try {
    const { call, args } = running;
    if (!call || !isWorthRecording(context)) return false;
    const bindings = bindingsOf();
    const step = bindings && takeDown(context, call.name, args, bindings);
    if (!step) return false;
    const { redo } = copiesOf(context);
    for (const made of step.makes) if (made.content.accumulates || made.content.awaited) redo.need(made);
    redo.add(context, step);
    return true;
  } finally {
    writes.length = 0;
  }
}

/** The page has uploaded to part of a content that held `before`. `upload` does the same in a redo. */
function recordUpload(before: Revision, bytes: number, upload: (stage: Stage) => void): void {
  const { content } = before;
  const { context } = content;
  const { redo } = copiesOf(context);
  if (!redo.isOpen(context) || before.shape !== content.shape || content.overBudget) return;
  const made = redo.revise(content, null);
  made.step = { needs: [before], makes: [made], bytes: bytes + 256, needed: false, run: upload };
  redo.add(context, made.step);
}

/** Puts uploads to part of a content in the redo log, since the writes around them may have to be made again. */
export const uploadRecording: Feature<WebGlHost> = (host) => {
  recordBufferUpload.doneBy(host, (_, before, offset, bytes) =>
    recordUpload(before, bytes.length, (stage) => stage.writeBuffer(before.content.owner as Buffer, offset, bytes)),
  );
  recordTextureUpload.doneBy(host, (_, before, patch) => {
    const surface = before.content as TextureSurface;
    const { shape } = surface;
    recordUpload(before, patch.bytes, (stage) => stage.writeTexture(surface, shape, [patch]));
  });
};
