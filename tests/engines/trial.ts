import { FULL } from '../support/full.ts';
import { frames } from '../support/gpu.ts';
import { addKit } from '../support/kit.ts';
import { difference } from '../support/pictures.ts';
import { expect } from '../support/test.ts';
import { openScene } from './scenes.ts';

const SCENE = { width: 400, height: 300 };
/** A scene that builds up takes these at once, so that it has much to lose. */
const FIRST_STEPS = 120;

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

  static async open(browser, server, id, mode, query) {
    const page = await browser.newPage({ viewport: SCENE });
    const trial = Object.assign(new Trial(), { page });
    page.on('pageerror', (error) => trial.exceptions.push(error.message));
    page.on('console', (message) => {
      if (/INVALID_|OUT_OF_MEMORY/.test(message.text())) trial.consoleErrors.push(message.text());
    });
    await addKit(page);
    if (!FULL) await page.addInitScript(slowDisplay);
    await openScene(page, server, id, { ...query, mode, beforeScene: listenAsThePageDoes });
    return trial;
  }

  /** Stops scenes that build up at one step, and expects of them the picture of a page that got there with no crash. */
  static async stopTogether(trials, open) {
    const step = Math.max(...(await Promise.all(trials.map((trial) => trial.pause())))) + 1;
    const untouched = await open('none');
    await Promise.all([untouched, ...trials].map((trial) => trial.stopAt(step)));
    const picture = await untouched.screenshot();
    for (const trial of trials) trial.picture = picture;
    await untouched.close();
  }

  async start() {
    this.builds = await this.page.evaluate(() => Boolean(scene.steps));
    if (this.builds) await this.stopAt(FIRST_STEPS);
    this.picture = await this.screenshot();
    this.numbers = await this.compute();
    this.oldErrors = new Set(await this.glErrors());
    await this.page.evaluate(() => {
      heard = 0;
      window.events = [];
      window.vitals?.on('*', (event) => events.push(event));
    });
    await this.resume();
  }

  screenshot() {
    return this.page.screenshot();
  }

  /** A scene that builds up must be in mid-stroke when the crash comes. */
  async expectToMove() {
    if (!this.builds) return;
    const step = () => this.page.evaluate(() => scene.steps.count);
    await expect.poll(step, { intervals: [50] }).toBeGreaterThan((await step()) + 2);
  }

  /** Stops a scene that builds up, and gives the step that it had reached. */
  pause() {
    return this.page.evaluate(() => {
      scene.steps.stopAt(scene.steps.count);
      return scene.steps.count;
    });
  }

  /** A page whose loop has ended never gets there, so this waits for frames and not for the step. */
  async stopAt(step) {
    await this.page.evaluate((step) => scene.steps.stopAt(step), step);
    await frames(this.page, 3);
  }

  resume() {
    return this.page.evaluate(() => scene.steps?.resume());
  }

  compute() {
    return this.page.evaluate(() => scene.compute?.());
  }

  /** The share of pixels that differ from `picture`, which is what the page should show, or of wrong numbers. */
  async changed() {
    this.lastSeen = await this.screenshot();
    if (!this.numbers) return difference(this.picture, this.lastSeen);
    const numbers = await this.compute();
    return this.numbers.filter((number, index) => number !== numbers[index]).length / this.numbers.length;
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

  close() {
    return this.page.close();
  }

  lossesHeard() {
    return this.page.evaluate(() => heard);
  }

  events(type) {
    return this.page.evaluate((type) => events.filter((event) => event.type === type), type);
  }
}
