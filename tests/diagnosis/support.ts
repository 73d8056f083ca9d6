import { safeParse } from 'valibot';
import { logSchema } from '../../renderer-core/log/schema.ts';
import { layerScript } from '../support/gpu.ts';
import { expect, test } from '../support/test.ts';

/** Below the browser's limit of 16 contexts, with room for stand-ins. */
const AT_ONCE = 7;

/** A case's result and its log. */
export function outcomeOf({ result, log }) {
  expect(safeParse(logSchema, log).issues?.[0].message, 'the log fits its schema').toBeUndefined();
  const events = (type) => log.events.filter((event) => event.type === type);
  const findings = [...new Map(events('finding').map((finding) => [finding.key, finding])).values()];
  return {
    result,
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
      const timeOut = new Promise((resolve) => setTimeout(resolve, 20_000, 'timed out'));
      const result = await Promise.race([cases[name]().catch((error) => `threw ${error.stack}`), timeOut]);
      runs[name] = JSON.parse(JSON.stringify({ result, log: inside.vitals.exportLog() }));
      frame.remove();
    }
  };
  await Promise.all(Array.from({ length: lanes }, lane));
  return runs;
}

/**
 * Gives a function that declares a test of one case of a fixture. Verdicts take seconds of waiting, so all the cases
 * run first, side by side, each in a frame with a layer of its own.
 */
export function casesOf(file, options) {
  const names = [];
  let runs;
  test.beforeAll(async ({ browser, server }) => {
    const page = await browser.newPage();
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
