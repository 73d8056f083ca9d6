import { readFileSync } from 'node:fs';
import path from 'node:path';
import { sceneUrl } from '../engines/scenes.ts';
import { layerScript } from '../support/gpu.ts';
import { BLANK, ROOT } from '../support/server.ts';

const read = (file) => readFileSync(path.join(ROOT, 'tests/engines/node_modules', file), 'utf8');

// Left to itself, webgl-lint stops checking after 1,000 draws.
const LINT_SETTINGS = `document.currentScript.dataset.gmanDebugHelper = '{"maxDrawCalls": 0, "throwOnError": false}';`;

/** What each page loads before its scene. */
export const TOOLS = {
  native: () => '',
  observe: () => layerScript({ mode: 'observe' }),
  protect: () => layerScript({ mode: 'protect' }),
  'webgl-memory': () => read('webgl-memory/webgl-memory.js'),
  spector: () => `${read('spectorjs/dist/spector.bundle.js')}\n;new SPECTOR.Spector().spyCanvases();`,
  'webgl-lint': () => LINT_SETTINGS + read('webgl-lint/webgl-lint.js'),
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Opens pages with each tool, and takes their figures in turn. */
export class Lab {
  constructor({ browser, server, tools, rounds }) {
    Object.assign(this, { browser, server, tools, rounds });
  }

  /** `id` is an engine scene's, or `raw/NAME`. With `recorded`, its `draw` replays the calls of one of its frames. */
  async open(tool, id, { recorded, ...size } = {}) {
    const { browser, server } = this;
    const [file, scene] = id.split('/');
    if (file !== 'raw') await sceneUrl(server, id);
    const sources = ['/tests/bench/timers.js', server.add(`/${tool}.js`, TOOLS[tool]())];
    if (recorded) sources.push('/tests/bench/recorder.js');
    const workload = file === 'raw' ? '/tests/bench/workloads/raw.js' : `/scenes/${file}.js`;
    const scripts = sources.map((source) => `<script src="${source}"></script>`).join('');
    const url = server.add('/bench.html', `${BLANK}${scripts}<script type="module" src="${workload}"></script>`);

    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    await page.goto(`${url}?${new URLSearchParams({ scene, loop: false, isolated: true, ...size })}`);
    await page.evaluate(() => sceneReady.then(() => scene.pause?.()));
    if (recorded) await page.evaluate(() => recordScene());
    return Object.assign(page, { cdp: await page.context().newCDPSession(page) });
  }

  /**
   * Calls `measure(tool)`, which gives named figures, for each tool in each round, starting with another tool each time.
   * Gives, by name and tool, the median value and the median of each round's ratio to `native`.
   */
  async interleave(measure, tools = this.tools) {
    const rounds = [];
    const failures = {};
    for (let round = 0; round < this.rounds; round++) {
      const figures = {};
      for (const tool of tools.map((_, index) => tools[(index + round) % tools.length])) {
        if (failures[tool]) continue;
        try {
          figures[tool] = await measure(tool);
        } catch (error) {
          // Another project's tool may not cope with a scene. Ours must.
          if (['native', 'observe', 'protect'].includes(tool)) throw error;
          failures[tool] = true;
          console.error(`${tool} failed: ${error.message.split('\n')[0]}`);
        }
      }
      rounds.push(figures);
    }
    const summary = (name, tool) => ({
      value: median(rounds.map((figures) => figures[tool][name])),
      ratio: median(rounds.map((figures) => figures[tool][name] / figures.native?.[name])),
    });
    const byTool = (name) =>
      Object.fromEntries(tools.map((tool) => [tool, failures[tool] ? null : summary(name, tool)]));
    return Object.fromEntries(Object.keys(rounds[0][tools[0]]).map((name) => [name, byTool(name)]));
  }

  /** Gives each tool one page of the scene, which lasts until `closePages`. */
  pages(id, size, warmUp) {
    const opened = {};
    const open = async (tool) => {
      const page = await this.open(tool, id, size);
      await warmUp(page);
      return page;
    };
    return (tool) => (opened[tool] ??= open(tool));
  }

  closePages() {
    return Promise.all(this.browser.contexts().map((context) => context.close()));
  }
}
