import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { pathToFileURL } from 'node:url';
import { ONLY_IN_FULL } from '../support/full.ts';
import { BLANK, ROOT } from '../support/server.ts';
import { buildMappedPage } from './mapped/build.ts';
import { expect, SITE, test } from './support.ts';

test.describe.configure({ mode: 'parallel' });

const QUICK = '--cycles 1 --fault switch --timeout 2';

/** A site whose viewer needs a cookie and a header, and whose login page draws and recovers. */
async function privateSite(otherOrigin) {
  const heard = [];
  const server = createServer(({ url, headers }, response) => {
    heard.push({ url, host: headers.host, key: headers['x-key'] });
    const page = (script = '') =>
      response.setHeader('Content-Type', 'text/html').end(`${BLANK}<canvas></canvas><script type="module">
        import { start } from '/scene.js'; start(document.querySelector('canvas'), { recovery: 'full' }); ${script}</script>`);
    const isKnown = headers.cookie === 'user=7' && headers['x-key'] === 'a: b';
    if (url === '/scene.js')
      response.setHeader('Content-Type', 'text/javascript').end(readFileSync(`${SITE}/scene.js`));
    else if (url === '/away') response.writeHead(302, { Location: `${otherOrigin(server)}/redirected` }).end();
    else if (url === '/router') page("setTimeout(() => history.replaceState(0, '', '/login'), 900)");
    else if (url !== '/viewer') page();
    else if (!isKnown) response.writeHead(302, { Location: '/login?next=secret' }).end();
    else
      page(
        `new Image().src = '/away'; new Image().src = '${otherOrigin(server)}/direct?' + innerWidth + 'x' + innerHeight`,
      );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { heard, origin: `http://127.0.0.1:${server.address().port}` };
}
const underAnotherName = (server) => `http://localhost:${server.address().port}`;

test('several targets give one report, JUnit, annotations and the highest exit code', async ({ check, page }, info) => {
  const bundled = info.outputPath('bundled');
  await buildMappedPage(bundled);
  const { origin } = await privateSite(underAnotherName);
  const junit = info.outputPath('results/junit.xml');
  const env = { GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: ROOT };
  const { code, result, stderr } = await check(
    [bundled, `${origin}/viewer`, 'absent.html'],
    `${QUICK} --junit ${junit}`,
    env,
  );
  expect([code, ...result.targets.map(({ exitCode }) => exitCode)], stderr).toEqual([2, 1, 2, 2]);

  await test.step('a login that would pass is not checked', () => {
    expect(result.targets[1].reason).toContain(`redirected to another page, ${origin}/login.`);
    expect(stderr).not.toContain('secret');
  });

  await test.step("exceptions and findings point at the user's source", () => {
    const place = 'showFallback (tests/cli/mapped/src/viewer.js:7:';
    expect(stderr).toMatch(/Uncaught TypeError: Cannot set properties of null.*\n +At: showFallback \(tests/);
    expect(stderr).toMatch(/Uncaught Error: From the worker\n +at /);
    expect(result.targets[0].cycles[0].findings).toMatchObject([
      { code: 'exceptionDuringCycle', location: expect.stringContaining(place) },
      { code: 'lossNotCancelled', source: { file: 'tests/cli/site/scene.js', line: 34 } },
    ]);
    expect(stderr).toMatch(/^::error file=tests\/cli\/site\/scene\.js,line=34,col=\d+,title=Nobody cancelled/m);
    expect(readFileSync(result.files.report, 'utf8')).toContain(place);
    expect(readFileSync(result.targets[0].files.log, 'utf8')).toContain('"name":"showFallback"');
  });

  expect(stderr.match(/sandbox is off/g)?.length ?? 0).toBe(result.sandbox ? 0 : 1);
  await page.goto(pathToFileURL(result.files.report).href);
  await expect(page.locator('h1')).toHaveText([
    '0 of 3 targets passed',
    'Not recovered',
    'Could not check',
    'Could not check',
  ]);
  const outcomes = await page.evaluate(
    (xml) =>
      [...new DOMParser().parseFromString(xml, 'text/xml').querySelectorAll('testcase > *')].map(
        ({ tagName }) => tagName,
      ),
    readFileSync(junit, 'utf8'),
  );
  expect(outcomes).toEqual(['failure', 'error', 'error']);
});

test('a stored login and a header open the page, and the header reaches no other origin', async ({ check }, info) => {
  const { origin, heard } = await privateSite(underAnotherName);
  const state = info.outputPath('state.json');
  writeFileSync(state, JSON.stringify({ cookies: [{ name: 'user', value: '7', url: origin }] }));
  const options = [...QUICK.split(' '), '--storage-state', state, '--header', 'X-Key: a: b', '--viewport', '500x400'];
  const { code, stderr } = await check(`${origin}/viewer`, options, { DEBUG: 'pw:protocol' });

  expect(code, stderr.slice(-2000)).toBe(0);
  const elsewhere = heard.filter(({ host }) => host.startsWith('localhost'));
  expect(elsewhere.map(({ url, key }) => [url, key]).sort()).toEqual([
    ['/direct?500x400', undefined],
    ['/redirected', undefined],
  ]);
  expect(heard.find(({ url }) => url === '/scene.js').key).toBe('a: b');
  expect(stderr.includes('Target.setAutoAttach') && !stderr.includes('Target.sendMessageToTarget')).toBe(true);
});

test("a router's late redirect is refused unless it is allowed", ONLY_IN_FULL, async ({ check }) => {
  const { origin } = await privateSite(underAnotherName);
  expect((await check(`${origin}/router`, QUICK)).result.reason).toContain('redirected to another page');
  expect((await check(`${origin}/router`, `${QUICK} --allow redirect`)).code).toBe(0);
});

test('--allow partly passes a page that comes back different', ONLY_IN_FULL, async ({ check }) => {
  const { code, result, stderr } = await check(
    `${SITE}?recovery=wrongTexture`,
    '--cycles 1 --timeout 4 --allow partly',
  );
  expect([code, result.verdict], stderr).toEqual([0, 'partly']);
});

test("another site's frame needs no deprecated command either", ONLY_IN_FULL, async ({ check, server }) => {
  const frame = `<iframe width="300" height="300" src="${server.otherSite}/tests/cli/site/index.html?recovery=full">`;
  const { code, stderr } = await check(server.add('/framed.html', BLANK + frame), QUICK, { DEBUG: 'pw:protocol' });
  expect(code, stderr.slice(-2000)).toBe(0);
  expect(stderr.includes('Target.setAutoAttach') && !stderr.includes('Target.sendMessageToTarget')).toBe(true);
});
