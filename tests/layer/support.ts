import { fileURLToPath } from 'node:url';
import { addKit } from '../support/kit.ts';
import { test as base } from '../support/test.ts';

export { colourCount, difference, expect, frames, pixelAt } from '../support/test.ts';

export const APIS = ['webgl', 'webgl2'];
export const GREEN = [0, 255, 0, 255];
export const RED = [255, 0, 0, 255];

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

export const test = base.extend({
  /** Like `open`, with the global `kit`. The layer must get through the test with no fault of its own. */
  start: async ({ page, open, pageErrors }, use) => {
    const faults = [];
    page.on('console', (message) => message.text().startsWith('GPU Vitals:') && faults.push(message.text()));
    await addKit(page);
    await use(open);
    base.expect({ faults, pageErrors }).toEqual({ faults: [], pageErrors: [] });
  },
});
