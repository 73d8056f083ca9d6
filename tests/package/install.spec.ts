import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { serve } from '../../cli/serve.ts';
import { launchOptions } from '../support/browser.ts';
import { execute } from '../support/command.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { watchGpu } from '../support/gpu.ts';
import { addKit } from '../support/kit.ts';
import { ROOT } from '../support/server.ts';
import { colourCount, difference, expect, test } from '../support/test.ts';

const tool = (name) => path.join(ROOT, 'node_modules/.bin', name);

let app;

async function succeed(program, args, { cwd = app, env } = {}) {
  const { code, stdout, stderr } = await execute(program, args, { cwd, env });
  expect(code, `${program} ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

const SOURCES = {
  async 'the packed tarball'() {
    // From a copy that does not build, since other tests are reading dist/.
    const copy = path.join(app, 'packed');
    const { scripts: _, ...manifest } = JSON.parse(readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
    cpSync(path.join(ROOT, 'dist'), path.join(copy, 'dist'), { recursive: true });
    writeFileSync(path.join(copy, 'package.json'), JSON.stringify(manifest));
    const tarball = (await succeed('npm', ['pack', '--silent', '--pack-destination', app], { cwd: copy })).trim();
    rmSync(copy, { recursive: true });
    return `./${tarball}`;
  },
  // Installs what is committed, and builds it from source.
  'a git URL': () => `git+${pathToFileURL(ROOT)}`,
};

test.beforeEach(() => {
  app = mkdtempSync(path.join(tmpdir(), 'gpu-vitals-app-'));
  cpSync(path.join(ROOT, 'tests/package/app'), app, { recursive: true });
  writeFileSync(path.join(app, 'package.json'), JSON.stringify({ name: 'app', private: true, type: 'module' }));
});

test.afterEach(() => rmSync(app, { recursive: true }));

for (const [name, source] of Object.entries(SOURCES)) {
  test(
    `a Vite application that installs ${name} builds, survives and can be checked`,
    ONLY_IN_FULL,
    async ({ page, crashGpu }) => {
      test.setTimeout(600_000);
      await succeed('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', await source()]);

      await test.step('it brings nothing but playwright-core', () => {
        const installed = readdirSync(path.join(app, 'node_modules')).filter((name) => !name.startsWith('.'));
        expect(installed).toEqual(['gpu-vitals', 'playwright-core']);
      });

      await test.step('Node imports it, and the script tag has the same exports', async () => {
        const imports = `import 'gpu-vitals/auto'; import 'gpu-vitals/worker'; import * as all from 'gpu-vitals';
        all.install(); console.log(JSON.stringify(Object.keys(all)))`;
        const exported = JSON.parse(await succeed(process.execPath, ['--input-type=module', '-e', imports]));
        await page.addScriptTag({
          content: readFileSync(path.join(app, 'node_modules/gpu-vitals/dist/gpu-vitals.iife.js'), 'utf8'),
        });
        expect(await page.evaluate(() => Object.keys(GpuVitals).sort())).toEqual(exported);
        expect(exported).toEqual(expect.arrayContaining(['install', 'calibrate', 'Shader', 'ShaderEffect']));
      });

      await succeed(tool('tsc'), []);
      await succeed(tool('vite'), ['build']);

      await test.step('the page that ships it survives a real crash', async () => {
        await watchGpu(page);
        await addKit(page);
        await page.goto(`${await serve([path.join(app, 'dist')])}/protected.html`);
        const before = await page.locator('canvas').screenshot();
        expect(colourCount(before)).toBe(10);
        await page.evaluate(() => kit.settle());
        await crashGpu();
        await expect(page).toHaveTitle('layer');
        expect(difference(before, await page.locator('canvas').screenshot())).toBe(0);
      });

      await test.step('each entry reports, and the command adds the reports up', async () => {
        const origin = await serve([path.join(app, 'dist')]);
        const reports = [];
        for (const entry of ['monitor', 'webgl', 'webgpu', 'worker']) {
          await page.goto(`${origin}/entries.html?${entry}#${entry}`);
          reports.push(await (await page.waitForFunction(() => self.reports?.[0])).jsonValue());
        }
        expect(reports.map(({ mode }) => mode)).toEqual(['observe', 'protect', 'observe', 'protect']);
        writeFileSync(path.join(app, 'reports.jsonl'), reports.map((report) => JSON.stringify(report)).join('\n'));
        const summary = await succeed('npx', [
          '--no',
          'gpu-vitals',
          'summarize',
          'reports.jsonl',
          '--out',
          'fleet.html',
        ]);
        expect(summary).toMatch(/0 of 4 visits had an incident.*monitor.*webgl.*webgpu.*worker/s);
        expect(readFileSync(path.join(app, 'fleet.html'), 'utf8')).toContain('SwiftShader');
      });

      await test.step('the command tells the unprotected page from the protected ones', async () => {
        const check = (...args) => ['--no', 'gpu-vitals', 'check', '--cycles', '1', ...args];
        const env = { CHROMIUM: launchOptions.executablePath };
        const unprotected = await execute('npx', check('dist', '--timeout', '2'), { cwd: app, env });
        expect(unprotected.code, unprotected.stderr).toBe(1);
        expect(await succeed('npx', check('dist', '--mode', 'protect'), { env })).toContain('Recovered by GPU Vitals');
        // This run is left to find its own browser.
        expect(await succeed('npx', check('dist/protected.html'))).toContain('Recovered by GPU Vitals');
      });
    },
  );
}
