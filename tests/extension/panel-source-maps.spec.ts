import path from 'node:path';
import { buildMappedPage } from '../cli/mapped/build.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { ROOT } from '../support/server.ts';
import { expect, test } from './panel-support.ts';

test("the panel takes a minified page's stacks back to its source", ONLY_IN_FULL, async ({ inspect }, info) => {
  const folder = info.outputPath('bundled');
  await buildMappedPage(folder);
  const { devtools, panel, button, rows, show } = await inspect({
    mode: 'observe',
    path: `/${path.relative(ROOT, folder)}/index.html`,
  });
  await button('Simulate GPU switch').click();
  await show('Findings');
  await rows('Findings').filter({ hasText: 'viewer.js:7' }).getByRole('gridcell').first().click();
  await expect(panel.locator('.stack code').first()).toHaveText('showFallback');
  await button('viewer.js:7').last().click();
  await expect(devtools.getByRole('tab', { name: 'viewer.js' })).toBeVisible();
});
