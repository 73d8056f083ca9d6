import type { Link } from '../gl/link.ts';
import type { Context } from './context.ts';

/** The one owner of all that lets a wrapper skip work. */
export class FastPaths {
  /** The context's `driverId` while the fast paths may run, and otherwise -1. */
  driverId = -1;
  /** The next draw changes nothing that we track. */
  drawReady = false;
  /** A call with one of these constants takes the general way. */
  watchedEnums: Map<unknown, unknown> | null = null;
  /** The features that need to see every call just now. */
  private readonly holds = new Set<string>();
  private link: Link | null = null;
  private units = 0;

  constructor(private readonly context: Context) {}

  get areOn(): boolean {
    return this.driverId >= 0;
  }

  /** Turns them off for as long as any reason holds. */
  hold(reason: string, holds: boolean): void {
    if (holds) this.holds.add(reason);
    else this.holds.delete(reason);
    this.refresh();
  }

  /** The link whose uniforms may be set on the fast path: that of the current program. */
  useLink(link: Link | null): void {
    if (this.link) this.link.fastOn = null;
    this.link = link;
    if (!link || !this.areOn) return;
    link.fastOn = this.context.raw;
    link.units = this.units;
  }

  /** Call after a change of phase. */
  refresh(): void {
    const { phase, driverId } = this.context;
    this.driverId = phase === 'live' && !this.holds.size ? driverId : -1;
    this.units = this.context.hardware?.limits.MAX_COMBINED_TEXTURE_IMAGE_UNITS;
    this.useLink(this.link);
    this.drawReady &&= this.areOn;
  }

  /** A draw has been followed in full. If `repeatable`, more like it need not be. */
  noteDraw(repeatable: boolean): void {
    this.drawReady = repeatable && this.areOn;
  }

  /** Something has changed what a draw writes, or what we know of that. */
  forgetDraw(): void {
    this.drawReady = false;
  }
}
