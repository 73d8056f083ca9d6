import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { readLog } from '../../renderer-core/log/import.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { BLANK } from '../support/server.ts';
import { expect, SITE, test } from './support.ts';

const ONCE = '--cycles 1 --timeout 4';
const verdictsOf = ({ cycles }) => cycles.map(({ verdict }) => verdict);

test.describe.configure({ mode: 'parallel' });

test('a page that rebuilds passes three real crashes, and leaves a log and a report', async ({ check, page }) => {
  const { code, result, stderr } = await check(`${SITE}?recovery=full&token=secret`);

  expect(code, stderr).toBe(0);
  expect(verdictsOf(result)).toEqual(['recovered', 'recovered', 'recovered']);
  expect(result.cycles[2].contexts).toMatchObject([{ label: 'canvas#square', recoveredBy: 'page' }]);
  expect(stderr).toContain('Cycle 2 of 3: real GPU crash');

  const text = readFileSync(result.files.log, 'utf8');
  const log = await readLog(new Blob([text]));
  expect(log.events.filter(({ type }) => type === 'contextRestored')).toHaveLength(3);
  expect(text + readFileSync(result.files.report, 'utf8') + JSON.stringify(result)).not.toContain('secret');

  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(result.files.report).href);
  expect(await page.locator('img').evaluateAll((all) => all.map((image) => image.naturalWidth))).toEqual(
    Array(9).fill(240),
  );
  expect(requests).toHaveLength(1);
});

test('a page with no handling fails, and its own text stays text', async ({ check, page }) => {
  const id = encodeURIComponent('<i>\x1b[2J\n::error::x');
  const { code, result, stderr } = await check(`${SITE}/index.html?id=${id}`, '--timeout 2');

  expect(code, stderr).toBe(1);
  expect(verdictsOf(result)).toEqual(['failed']);
  expect(result.cycles[0].findings.map(({ code }) => code)).toContain('lossNotCancelled');
  expect(result.cycles[0].canvases).toMatchObject([{ verdict: 'failed' }]);
  expect(stderr).toMatch(/Context created at: start \(tests.cli.site.scene\.js:\d+/);
  expect(stderr + readFileSync(result.files.report, 'utf8')).not.toContain('127.0.0.1');
  expect(stderr).toContain('canvas#<i> [2J ::error::x');
  await page.goto(pathToFileURL(result.files.report).href);
  await expect(page.locator('h3 code').first()).toContainText('canvas#<i>');
});

test(
  'canvases with no id keep their names, and a dead one its verdict, in every cycle',
  ONLY_IN_FULL,
  async ({ check }) => {
    const { result, stderr } = await check(`${SITE}?recovery=full&twins=1`, '--cycles 2 --timeout 4');
    const rowsOf = ({ canvases }) => canvases.map(({ label, verdict }) => `${label} ${verdict}`).sort();
    const rows = ['canvas (1) recovered', 'canvas (2) failed', 'canvas#square recovered'];
    expect(result.cycles.map(rowsOf), stderr).toEqual([rows, rows]);
    expect(result.cycles.flatMap(({ findings }) => findings)).toMatchObject([
      { code: 'lossNotCancelled', context: 'canvas (2)' },
    ]);
  },
);

test('a page that survives only its first loss fails', ONLY_IN_FULL, async ({ check }) => {
  const { code, result } = await check(`${SITE}?recovery=once`, '--fault switch --cycles 2 --timeout 4');
  expect([code, ...verdictsOf(result)]).toEqual([1, 'recovered', 'failed']);
});

for (const [behaviour, query, options, expected, details = {}] of [
  ['an animated page that rebuilds passes', 'recovery=full&animated=1', '--cycles 1', 0, ONLY_IN_FULL],
  ['an animated page that comes back without its texture fails', 'recovery=holes&animated=1', ONCE, 1, ONLY_IN_FULL],
  ['an animated page that draws one frame and stops fails', 'recovery=frozen&animated=1', ONCE, 1, ONLY_IN_FULL],
  ['a still page that rebuilds everything but looks different fails', 'recovery=wrongTexture', ONCE, 1, ONLY_IN_FULL],
  ['a page that mounts a new canvas passes', 'recovery=remount', '--cycles 1', 0, ONLY_IN_FULL],
  ['a page that reloads itself passes', 'recovery=reload', '--cycles 1', 0, ONLY_IN_FULL],
  [
    'a late canvas is waited for',
    'recovery=full&delay=1500',
    '--cycles 1 --fault switch --wait-for .ready',
    0,
    ONLY_IN_FULL,
  ],
]) {
  test(behaviour, details, async ({ check }) => {
    const { code, stderr } = await check(`${SITE}?${query}`, options);
    expect(code, stderr).toBe(expected);
    if (code) expect(stderr).toMatch(/[Aa]t: .*site.scene\.js:\d+.*\n +Fix: /);
  });
}

test('the out-of-memory fault loses the context for that cause, and protect survives it', async ({ check }) => {
  const { code, result, stderr } = await check(SITE, '--mode protect --fault oom --cycles 1');
  expect(code, stderr).toBe(0);
  expect(result.cycles[0].contexts).toMatchObject([{ recoveredBy: 'layer', cause: expect.stringContaining('memory') }]);
});

test.describe('frames and workers', () => {
  /** Under a strict CSP: a frame, and far below it another site's frame that draws in a nested worker. */
  function portal(server, frameQuery, workerQuery) {
    const path = '/tests/cli/site/index.html';
    const frame = (url) =>
      `<iframe width="300" height="300" style="display:block;margin-bottom:1500px" src="${url}"></iframe>`;
    const body = frame(`${path}?${frameQuery}`) + frame(`${server.otherSite}${path}?worker=nested&${workerQuery}`);
    return server.add('/portal.html', BLANK + body, { 'Content-Security-Policy': "script-src 'none'" });
  }
  const placesOf = ({ contexts }) => contexts.map(({ place, verdict }) => `${place.split(' ')[0]} ${verdict}`).sort();

  test('one dead worker fails a page whose frame recovers', ONLY_IN_FULL, async ({ check, server }) => {
    const { code, result, stderr } = await check(portal(server, 'recovery=full', ''), ONCE);
    expect(code, stderr).toBe(1);
    expect(placesOf(result.cycles[0])).toEqual(['frame recovered', 'worker failed']);
  });

  test('protect recovers both', ONLY_IN_FULL, async ({ check, server }) => {
    const { code, result, stderr } = await check(portal(server, '', ''), '--mode protect --cycles 1');
    expect(code, stderr).toBe(0);
    expect(placesOf(result.cycles[0])).toEqual(['frame recovered', 'worker recovered']);
    expect(result.cycles[0].canvases).toMatchObject([{ difference: 0 }, { difference: 0 }]);
  });
});
