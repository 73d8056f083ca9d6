import { expect, test } from 'vitest';
import { openTarget } from '../../../cli/target.ts';

test('a folder is named by its files, and not by the port that serves it', async () => {
  const { url, nameOf } = await openTarget('docs/walkthrough');
  expect([url, `${url}viewer.js`].map(nameOf)).toEqual(['docs/walkthrough/index.html', 'docs/walkthrough/viewer.js']);
});
