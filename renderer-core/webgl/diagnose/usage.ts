import type { PendingThumbnail, View } from '../../diagnosis/camera.ts';
import { findingsIn, reportFinding, withdrawFinding } from '../../diagnosis/findings.ts';
import type { Stack } from '../../log/events.ts';
import type { LedgerEntry } from '../../memory/ledger.ts';
import type { Canvas } from '../../platform/canvas.ts';
import { callerStack, placeOf } from '../../platform/stack.ts';
import { timing } from '../../platform/timing.ts';
import { inspectionOf } from '../content/inspection.ts';
import * as GL from '../gl/constants.ts';
import { framebuffersOf } from '../shadow/framebuffers.ts';
import { drawingBufferOf } from '../shadow/picture.ts';
import { Program } from '../shadow/programs.ts';
import { isEnabled } from '../shadow/state.ts';
import { Surface } from '../shadow/surface.ts';
import { Texture } from '../shadow/textures.ts';
import type { Context } from '../track/context.ts';
import { takeThumbnail } from './thumbnails.ts';

const LOOK_EVERY_MS = 1000;
const DRAWS_PER_LOOK = 200;
/** A target that has not been written for this long, though it is sampled, is not part of each frame. */
const RENDERED_ONCE_MS = 400;

const CAPABILITIES: [name: string, capability: number][] = [
  ['BLEND', GL.BLEND],
  ['DEPTH_TEST', GL.DEPTH_TEST],
  ['CULL_FACE', GL.CULL_FACE],
];

const reported = new WeakSet<LedgerEntry>();

/** The page has shown that it renders such content again. */
export function withdrawGpuOnlyContent(context: Context): void {
  for (const finding of findingsIn(context)) if (finding.code === 'gpuOnlyContent') withdrawFinding(context, finding);
}

/** What a page draws with. It is learnt from the first draws of one frame a second, so the rest keep their fast path. */
export class Usage implements View {
  /** Programs and textures. Entries, so that nothing is kept alive. */
  readonly entries = new Set<LedgerEntry>();
  readonly capabilities = new Set<string>();
  /** The frame that they are from; 0 until the page has drawn. */
  frame = 0;
  linkedAt = 0;
  /** Where a recent draw came from, by preference one to the canvas. */
  drawnAt: Stack | undefined;
  private placedFrame = 0;
  private lookedAt = 0;
  private linkedFrame = 0;

  constructor(private readonly context: Context) {
    inspectionOf(context).draws = DRAWS_PER_LOOK;
  }

  drew(program: Program): void {
    const { context } = this;
    const { clock } = context;
    if (this.frame !== clock.frame) {
      this.frame = clock.frame;
      this.lookedAt = clock.frameStart;
      this.entries.clear();
      this.capabilities.clear();
    }
    if (!this.drawnAt || (this.placedFrame !== clock.frame && !framebuffersOf(context).drawFramebuffer)) {
      if (this.drawnAt) this.placedFrame = clock.frame;
      this.drawnAt = callerStack();
    }
    this.entries.add(program.entry);
    for (let index = 0; index < CAPABILITIES.length; index++) {
      if (isEnabled(context, CAPABILITIES[index][1])) this.capabilities.add(CAPABILITIES[index][0]);
    }
  }

  frameEnded(): void {
    const { context } = this;
    const { clock } = context;
    if (this.frame === clock.frame) inspectionOf(context).draws = this.linkedFrame === clock.frame ? DRAWS_PER_LOOK : 0;
  }

  /** A new program is a change of scene, so the rest of this frame and the next whole one are looked at. */
  linked(): void {
    const { context } = this;
    this.linkedFrame = context.clock.frame;
    this.linkedAt = timing.now();
    inspectionOf(context).draws = DRAWS_PER_LOOK;
  }

  rest(idle: boolean): void {
    const { context } = this;
    if (!idle && timing.now() - this.lookedAt < LOOK_EVERY_MS) return;
    inspectionOf(context).draws = DRAWS_PER_LOOK;
    // Once the page has had to recover, the verdict says what it fails to render again.
    if (!context.protecting && !context.cycle) this.findGpuOnlyContent(context, idle);
  }

  get canvas(): Canvas {
    return this.context.canvas;
  }

  streak(): number {
    return drawingBufferOf(this.context).picture?.streak ?? 0;
  }

  takeThumbnail(wait: boolean): PendingThumbnail | undefined {
    return takeThumbnail(this.context, wait);
  }

  /** It changes when objects are made or the uniforms of the programs in use change. */
  scene(): number {
    let hash = this.context.resourcesMade;
    for (const entry of this.entries) {
      const program = entry.resource.deref();
      if (!(program instanceof Program) || !program.link) continue;
      for (const { values } of program.link.uniforms.values()) {
        for (const value of values) hash = (hash * 31 + ((value * 1e4) | 0)) | 0;
      }
    }
    return hash;
  }

  private findGpuOnlyContent(context: Context, idle: boolean): void {
    const isRenderedOnce = (part: unknown): boolean =>
      part instanceof Surface &&
      part.origin === 'gpu' &&
      part.writtenFrame < this.frame &&
      (idle ? part.streak < 2 : this.lookedAt - part.writtenAt > RENDERED_ONCE_MS);
    for (const entry of this.entries) {
      const texture = entry.resource.deref();
      if (!(texture instanceof Texture) || reported.has(entry) || !texture.contents().some(isRenderedOnce)) continue;
      reported.add(entry);
      const { label, stack } = texture.summary();
      reportFinding(context, 'gpuOnlyContent', label + placeOf(stack), () => ({
        detail: `The ${label} was rendered once and is only sampled since.`,
        createdAt: stack,
      }));
    }
  }
}
