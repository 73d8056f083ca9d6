import { readFileSync } from 'node:fs';
import path from 'node:path';
import { ROOT } from './server.ts';

/** Each adds its part to the page's global `kit`. */
const PARTS = ['gl', 'clock', 'events', 'losses'].map((name) => `/tests/kit/${name}.js`);

/** For a page's own HTML, above the layer. */
export const KIT_TAGS = PARTS.map((url) => `<script src="${url}"></script>`).join('');

/** Only the GL set-up, for a script that a test writes. */
export const GL_KIT = readFileSync(path.join(ROOT, PARTS[0]), 'utf8');

/** Call before the page loads, and before the layer is added. */
export async function addKit(page) {
  for (const part of PARTS) await page.addInitScript({ path: path.join(ROOT, part) });
}
