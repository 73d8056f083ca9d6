import { frames } from '../support/gpu.ts';
import { difference } from '../support/pictures.ts';
import { openScene } from './scenes.ts';

/** `npm test` runs a shorter form. */
export const FULL = process.env.npm_lifecycle_event === 'engines';
const SCENE = { x: 0, y: 0, width: 400, height: 300 };

/** Runs before the scene: counts the loss events that reach an ordinary listener, and keeps contexts for `getError`. */
function listenAsThePageDoes() {
  window.heard = 0;
  window.contexts = new Set();
  for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
    const { getContext } = prototype;
    prototype.getContext = function (...args) {
      const context = getContext.apply(this, args);
      if (context?.getError && !contexts.has(context)) {
        contexts.add(context);
        this.addEventListener('webglcontextlost', () => heard++);
      }
      return context;
    };
  }
}

/** About ten frames a second. At full rate three scenes in software take every core, and all else waits for them. */
function slowDisplay() {
  const { requestAnimationFrame: request, cancelAnimationFrame: cancel } = window;
  const requests = new Map();
  window.requestAnimationFrame = (callback) => {
    const id = setTimeout(() => requests.set(id, request(callback)), 85);
    return id;
  };
  window.cancelAnimationFrame = (id) => {
    clearTimeout(id);
    cancel(requests.get(id) ?? 0);
  };
}

/** One scene in a page of its own, and what has become of it since `start()`. */
export class Trial {
  exceptions = [];
  consoleErrors = [];

  static async open(browser, server, id, mode) {
    const page = await browser.newPage();
    const trial = Object.assign(new Trial(), { page });
    page.on('pageerror', (error) => trial.exceptions.push(error.message));
    page.on('console', (message) => {
      if (/INVALID_|OUT_OF_MEMORY/.test(message.text())) trial.consoleErrors.push(message.text());
    });
    if (!FULL) await page.addInitScript(slowDisplay);
    await openScene(page, server, id, { mode, beforeScene: listenAsThePageDoes });
    return trial;
  }

  async start() {
    this.picture = await this.page.screenshot({ clip: SCENE });
    this.numbers = await this.compute();
    this.oldErrors = new Set(await this.glErrors());
    await this.page.evaluate(() => {
      heard = 0;
      window.events = [];
      window.vitals?.on('*', (event) => events.push(event));
    });
  }

  compute() {
    return this.page.evaluate(() => scene.compute?.());
  }

  /** The share of pixels that differ from the start. */
  async changed() {
    return difference(this.picture, await this.page.screenshot({ clip: SCENE }));
  }

  /** A kept picture could hide a broken context from `changed`, so the engine is made to paint again. */
  async changedOnRedraw() {
    await this.page.evaluate(() => void scene.draw?.());
    await frames(this.page, 3);
    return this.changed();
  }

  async glErrors() {
    const flagged = await this.page.evaluate(() =>
      [...contexts].filter((gl) => !gl.isContextLost()).map((gl) => gl.getError()),
    );
    return [...this.consoleErrors, ...flagged.filter(Boolean).map((code) => `getError: ${code}`)];
  }

  async newGlErrors() {
    return (await this.glErrors()).filter((error) => !this.oldErrors.has(error));
  }

  lossesHeard() {
    return this.page.evaluate(() => heard);
  }

  events(type) {
    return this.page.evaluate((type) => events.filter((event) => event.type === type), type);
  }
}
