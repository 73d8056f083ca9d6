import type { Link } from '../gl/link.ts';
import type { Context } from './context.ts';
import { extensionsOf } from './extensions.ts';

/** The one owner of all that lets a wrapper skip work. */
export class FastPaths {
  /** The context's `driverId` while the fast paths may run, and otherwise -1. */
  driverId = -1;
  /** The next draw changes nothing that we track. */
  drawReady = false;
  /** The tests, as bits, whose images the draws since `forgetDraw` have marked. */
  private testsSeen = 0;
  /** They are on, and no constant of an extension is being looked out for. */
  takesEnums = false;
  /** They are on, and `unobserved` calls go straight to the browser. */
  skipsBinds = false;
  /** The link whose uniforms may be set on the fast path: that of the current program, while they are on. */
  link: Link | null = null;
  /** How many texture units there are. */
  units = 0;
  /** The features that need to see every call just now. */
  private readonly holds = new Set<string>();
  private current: Link | null = null;

  constructor(readonly context: Context) {}

  get areOn(): boolean {
    return this.driverId >= 0;
  }

  /** Turns them off for as long as any reason holds. */
  hold(reason: string, holds: boolean): void {
    if (holds) this.holds.add(reason);
    else this.holds.delete(reason);
    this.refresh();
  }

  useLink(link: Link | null): void {
    this.current = link;
    if (this.areOn) this.link = link;
  }

  /** Call after a change of phase, or of the extensions that are watched. */
  refresh(): void {
    const { phase, driverId, asksBindings } = this.context;
    this.driverId = phase === 'live' && !this.holds.size ? driverId : -1;
    this.takesEnums = this.areOn && !extensionsOf(this.context).watch?.enums.size;
    this.skipsBinds = this.areOn && asksBindings;
    this.units = this.context.hardware?.limits.MAX_COMBINED_TEXTURE_IMAGE_UNITS ?? 0;
    this.link = this.areOn ? this.current : null;
    if (!this.areOn) this.forgetDraw();
  }

  /** A draw has been followed in full. If `repeatable`, more like it need not be. */
  noteDraw(repeatable: boolean, tests: number): void {
    this.drawReady = repeatable && this.areOn;
    this.testsSeen = this.drawReady ? this.testsSeen | tests : 0;
  }

  /** Draws now use a depth or stencil image in these ways. */
  expectTests(tests: number): void {
    if (tests & ~this.testsSeen) this.drawReady = false;
  }

  /** Something has changed what a draw writes, or what we know of that. */
  forgetDraw(): void {
    this.drawReady = false;
    this.testsSeen = 0;
  }
}
