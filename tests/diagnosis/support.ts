import { safeParse } from 'valibot';
import { logSchema } from '../../renderer-core/log/schema.ts';
import { layerScript } from '../support/gpu.ts';
import { addKit } from '../support/kit.ts';
import { test as base, expect } from '../support/test.ts';

export const test = base.extend({
  /** `open`, with the kit and the app. */
  start: async ({ page, open }, use) => {
    await addKit(page);
    await use((options) => open(options).then(loadApp));
  },
});

/** Below the browser's limit of 16 contexts, with room for stand-ins. */
const AT_ONCE = 7;

/** A case's result and its log. */
export function outcomeOf({ result, thrown, log }) {
  expect(thrown).toBeUndefined();
  expect(safeParse(logSchema, log).issues?.[0].message, 'the log fits its schema').toBeUndefined();
  const events = (type) => log.events.filter((event) => event.type === type);
  const findings = [...new Map(events('finding').map((finding) => [finding.key, finding])).values()].filter(
    ({ count }) => count > 0,
  );
  return {
    result,
    log,
    events,
    verdicts: events('verdict').map(({ verdict }) => verdict),
    codes: [...new Set(findings.map(({ code }) => code))].sort(),
    findings: (code) => findings.filter((finding) => finding.code === code),
  };
}

async function runInFrames({ file, names, lanes }) {
  const runs = {};
  const lane = async () => {
    for (let name = names.shift(); name; name = names.shift()) {
      const frame = Object.assign(document.createElement('iframe'), { src: '/', width: 150, height: 100 });
      await new Promise((resolve) => document.body.appendChild(frame).addEventListener('load', resolve));
      const inside = frame.contentWindow;
      const { cases } = await inside.eval(`import('/tests/diagnosis/fixtures/${file}.js')`);
      const outcome = await cases[name]().then(
        (result) => ({ result }),
        (error) => ({ thrown: error.stack }),
      );
      runs[name] = JSON.parse(JSON.stringify({ ...outcome, log: inside.vitals.exportLog() }));
      frame.remove();
    }
  };
  await Promise.all(Array.from({ length: lanes }, lane));
  return runs;
}

/**
 * Gives a function that declares a test of one case of a fixture. Most wait for animation frames, so all the cases
 * run first, side by side, each in a frame with a layer and a clock of its own.
 */
export function casesOf(file, options) {
  const names = [];
  let runs;
  test.beforeAll(async ({ browser, server }) => {
    const page = await browser.newPage();
    await addKit(page);
    await page.addInitScript(layerScript(options));
    await page.goto(server.url('/'));
    runs = await page.evaluate(runInFrames, { file, names, lanes: AT_ONCE });
    await page.close();
  });
  return (name, title, check) => {
    names.push(name);
    test(title, () => check(outcomeOf(runs[name])));
  };
}

export const callerOf = ({ stack }) => stack[0].name;

/** Makes the fixture's helpers globals of the page. */
export const loadApp = (page) =>
  page.evaluate("import('/tests/diagnosis/fixtures/app.js').then((app) => void Object.assign(window, app))");

export const logOf = async (page) => outcomeOf({ log: await page.evaluate(() => vitals.exportLog()) });
