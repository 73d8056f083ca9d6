import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { execute } from '../support/command.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { BLANK, startServer } from '../support/server.ts';
import { COMMAND, expect, SITE, test } from './support.ts';

function expectRefusal({ code, result }, cause) {
  expect({ code, ...result }).toMatchObject({ code: 2, verdict: 'unknown', reason: expect.stringContaining(cause) });
}

test('bad arguments exit 2 and name the cause', async ({ check }) => {
  expectRefusal(await check(SITE, '--mode safe'), '--mode must be one of observe, protect');
  expectRefusal(await check(SITE, '--cycles 0'), '--cycles must be a whole number');
  expectRefusal(await check(SITE, '--colour'), '--colour');
  expectRefusal(await check('no-such.html'), 'no file or folder "no-such.html"');
  expectRefusal(await check(path.dirname(SITE)), 'has no index.html');
});

test('a missing browser exits 2 and says what to set', async ({ check }) => {
  expectRefusal(await check(SITE, '', { CHROMIUM: path.join(SITE, 'no-browser') }), 'CHROMIUM is set to');
});

test('an unreachable or missing page exits 2', async ({ check, server }) => {
  const closed = await startServer();
  await closed.close();
  expectRefusal(await check(closed.url()), 'ERR_CONNECTION_REFUSED');
  expectRefusal(await check(server.url('/missing.html')), 'answered 404');
});

test('a page with no context never passes, and its exception is quoted', async ({ check, server }) => {
  const url = server.add('/broken.html', `${BLANK}<script>throw new Error('no config')</script>`);
  expectRefusal(await check(url, '--timeout 1'), 'no WebGL context within 1 s. The page threw: no config');
});

test('a context that only tests for WebGL does not count', async ({ check }) => {
  expectRefusal(await check(`${SITE}?idle=1`, '--timeout 1 --mode protect'), 'No live WebGL context drew');
});

test('a selector that never matches exits 2', async ({ check }) => {
  expectRefusal(await check(SITE, '--wait-for #absent --timeout 1'), 'Nothing matched --wait-for "#absent"');
});

test('the browser is closed when the command is ended in mid-check', ONLY_IN_FULL, async () => {
  const command = spawn(process.execPath, [COMMAND, 'check', SITE, SITE, '--out', test.info().outputPath()]);
  await new Promise((resolve) => command.stderr.on('data', (text) => String(text).includes('Cycle 1') && resolve()));
  const { stdout } = await execute('pgrep', ['-P', String(command.pid)]);
  const browser = Number(stdout);
  expect(() => process.kill(browser, 0)).not.toThrow();

  command.kill('SIGTERM');

  expect((await once(command, 'exit'))[0]).toBe(2);
  expect(() => process.kill(browser, 0)).toThrow('ESRCH');
});
