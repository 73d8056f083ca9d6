import { setTimeout as sleep } from 'node:timers/promises';
import type { ElementHandle, Page } from 'playwright-core';
import { PNG } from 'pngjs';
import { PROBE, type Probe } from '../page/protocol.ts';
import { answered } from './errors.ts';
import type { Picture } from './pictures.ts';

type Box = { x: number; y: number; width: number; height: number };

/** A canvas on the screen. If the page replaces or hides it, the view shows what has taken its place. */
export interface View {
  label: string;
  /** Unknown if a worker draws it, or if it shows a copy. */
  contextId?: string;
  canvas: ElementHandle<HTMLCanvasElement>;
  area: Box;
  scroll: { left: number; top: number };
}

/** A status line or a clock over a canvas is not part of its picture. */
const WITHOUT_TEXT =
  '*, ::before, ::after { -webkit-text-fill-color: transparent !important; text-shadow: none !important }';

const REDRAW_MS = 200;

const boxOf = ({ canvas }: Pick<View, 'canvas'>) => canvas.boundingBox().catch(() => null);

function onScreen(box: Box, { width, height }: { width: number; height: number }): Box | undefined {
  const [x, y] = [Math.max(0, Math.round(box.x)), Math.max(0, Math.round(box.y))];
  const right = Math.min(width, Math.round(box.x) + Math.round(box.width));
  const bottom = Math.min(height, Math.round(box.y) + Math.round(box.height));
  return right > x && bottom > y ? { x, y, width: right - x, height: bottom - y } : undefined;
}

/** Photographs what the user would see. It never resizes the page, since that would prompt it to draw. */
export class Camera {
  constructor(private readonly page: Page) {}

  /** Leaves out the canvases that cannot be seen. */
  async aim(canvases: ElementHandle<HTMLCanvasElement>[]): Promise<View[]> {
    const views: View[] = [];
    for (const canvas of canvases) {
      const area = await this.bringIntoView(canvas);
      if (!area) continue;
      const label = await canvas.evaluate(({ id }) => (id ? `canvas#${id}` : 'canvas'));
      const contextId = await canvas.evaluate(
        (element, name) => (Reflect.get(globalThis, name) as Probe).contextOf(element),
        PROBE,
      );
      views.push({ label, contextId, canvas, area, scroll: await this.scrollPosition() });
    }
    return views;
  }

  shoot(views: View[]): Promise<Picture[]> {
    return answered(this.shootEach(views));
  }

  private async shootEach(views: View[]): Promise<Picture[]> {
    const pictures: Picture[] = [];
    let screen: PNG | undefined;
    for (const view of views) {
      const resting = await boxOf(view);
      const found = await this.bringIntoView(view.canvas);
      if (!found) await this.page.evaluate((to) => scrollTo({ ...to, behavior: 'instant' }), view.scroll);
      if (!found || JSON.stringify(resting) !== JSON.stringify(await boxOf(view))) screen = undefined;
      screen ??= PNG.sync.read(await this.page.screenshot({ scale: 'css', caret: 'initial', style: WITHOUT_TEXT }));
      const { x, y, width, height } = found ?? view.area;
      const picture = new PNG({ width, height });
      PNG.bitblt(screen, picture, x, y, Math.min(width, screen.width - x), Math.min(height, screen.height - y), 0, 0);
      pictures.push({ width, height, data: picture.data });
    }
    return pictures;
  }

  private scrollPosition() {
    return this.page.evaluate(() => ({ left: scrollX, top: scrollY }));
  }

  /** Scrolls only if less than nine tenths of what could be seen of the canvas is on the screen. */
  private async bringIntoView(canvas: View['canvas']): Promise<Box | undefined> {
    const box = await boxOf({ canvas });
    if (!box) return undefined;
    const screen = await this.page.evaluate(() => ({ width: innerWidth, height: innerHeight }));
    const seen = onScreen(box, screen);
    const most = Math.min(box.width, screen.width) * Math.min(box.height, screen.height);
    if (seen && seen.width * seen.height >= 0.9 * most) return seen;
    // A frame of another site gets no animation frames while it is out of view, so it needs a moment to draw.
    await canvas.evaluate((element) => element.scrollIntoView({ behavior: 'instant' }));
    await sleep(REDRAW_MS);
    const moved = await boxOf({ canvas });
    return moved ? onScreen(moved, screen) : undefined;
  }
}
