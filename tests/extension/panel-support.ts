import { readFileSync } from 'node:fs';
import { pixelAt } from '../support/test.ts';
import { test as base, expect } from './support.ts';

export { expect };

export const SCENE = '/tests/extension/panel-fixtures/scene.html';

/** What the scene draws. */
export const GREEN = [0, 255, 0, 255];
export const colourOf = async (page) => pixelAt(await page.locator('canvas').screenshot(), 32, 32);

/** The real DevTools panel, with the steps that a user takes in it. */
export function drive({ devtools, panel }) {
  const button = (name) => panel.getByRole('button', { name, exact: true });
  const grid = (name) =>
    panel.getByRole('grid', { name, exact: true }).or(panel.getByRole('treegrid', { name, exact: true }));
  return {
    devtools,
    panel,
    button,
    grid,
    rows: (name) => grid(name).locator('tbody tr'),
    answer: panel.getByRole('region', { name: 'Cycle' }).getByRole('heading', { level: 2 }),
    show: (name) => panel.getByRole('tab', { name }).click(),
    importLog: (contents) =>
      panel.locator('input[type=file]').setInputFiles({
        name: 'log.json',
        mimeType: 'application/json',
        buffer: Buffer.from(typeof contents === 'string' ? contents : JSON.stringify(contents)),
      }),
    /** Presses Save in the open export dialog, and gives the file's text. */
    async save() {
      const download = devtools.waitForEvent('download');
      await button('Save').click();
      return readFileSync(await (await download).path(), 'utf8');
    },
  };
}

export const test = base.extend({
  /** Opens the panel on the scene in `mode`, or on a bare page with its site off. Its exceptions fail the test. */
  inspect: async ({ extension, page, server }, use) => {
    const errors = [];
    await use(async ({ mode, path = mode && SCENE } = {}) => {
      const url = path ? server.url(path) : server.add('/canvas.html', '<canvas></canvas>');
      await (mode ? extension.enable(url, { mode }) : extension.allow(url));
      await page.goto(url);
      const opened = await extension.openPanel(page);
      opened.devtools.on('pageerror', (error) => error.stack?.includes(extension.id) && errors.push(error));
      return drive(opened);
    });
    expect(errors).toEqual([]);
  },
});
