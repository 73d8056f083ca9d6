import { Surface } from '../content/surface.ts';
import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import { timing } from '../platform.ts';
import { Program } from '../resources/programs.ts';
import type { LedgerEntry } from '../resources/resource.ts';
import { isEnabled } from '../resources/state.ts';
import { Texture } from '../resources/textures.ts';
import { placeOf, reportFinding } from './findings.ts';

const LOOK_EVERY_MS = 1000;
const DRAWS_PER_LOOK = 200;
/** A target that has not been written for this long, though it is sampled, is not part of each frame. */
const RENDERED_ONCE_MS = 400;

export const CAPABILITIES: [name: string, capability: number][] = [
  ['BLEND', GL.BLEND],
  ['DEPTH_TEST', GL.DEPTH_TEST],
  ['CULL_FACE', GL.CULL_FACE],
];

const reported = new WeakSet<LedgerEntry>();

/** What a page draws with. It is learnt from the first draws of one frame a second, so the rest keep their fast path. */
export class Usage {
  /** Programs and textures. Entries, so that nothing is kept alive. */
  readonly entries = new Set<LedgerEntry>();
  readonly capabilities = new Set<string>();
  /** The frame that they are from; 0 until the page has drawn. */
  frame = 0;
  linkedAt = 0;
  private lookedAt = 0;
  private linkedFrame = 0;

  constructor({ clock }: Context) {
    clock.drawsToInspect = DRAWS_PER_LOOK;
  }

  drew(context: Context, program: Program): void {
    const { clock } = context;
    if (this.frame !== clock.frame) {
      this.frame = clock.frame;
      this.lookedAt = clock.frameStart;
      this.entries.clear();
      this.capabilities.clear();
    }
    this.entries.add(program.entry);
    for (let index = 0; index < CAPABILITIES.length; index++) {
      if (isEnabled(context, CAPABILITIES[index][1])) this.capabilities.add(CAPABILITIES[index][0]);
    }
  }

  frameEnded({ clock }: Context): void {
    if (this.frame === clock.frame) clock.drawsToInspect = this.linkedFrame === clock.frame ? DRAWS_PER_LOOK : 0;
  }

  /** A new program is a change of scene, so the rest of this frame and the next whole one are looked at. */
  linked({ clock }: Context): void {
    this.linkedFrame = clock.frame;
    this.linkedAt = timing.now();
    clock.drawsToInspect = DRAWS_PER_LOOK;
  }

  rest(context: Context, idle: boolean): void {
    if (!idle && timing.now() - this.lookedAt < LOOK_EVERY_MS) return;
    context.clock.drawsToInspect = DRAWS_PER_LOOK;
    if (!context.protecting) this.findGpuOnlyContent(context, idle);
  }

  /** A number that changes when objects are made or the uniforms of the programs in use change. */
  scene({ resourcesMade }: Context): number {
    let hash = resourcesMade;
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
