import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import Ajv from 'ajv/dist/2020.js';
import { test as base, expect } from '../layer/support.ts';
import { ROOT } from '../support/server.ts';

export { expect };

const read = (file) => readFileSync(path.join(ROOT, 'docs', file), 'utf8');

/** The first JavaScript example under a heading of the manual. */
export const recipe = (heading) => /```js\n(.*?)```/s.exec(read('production.md').split(`# ${heading}\n`)[1])[1];

const validate = new Ajv().compile(JSON.parse(read('report.schema.json')));

/** Holds a report to the published schema. */
export function checked(report) {
  expect(validate(report) || validate.errors).toBe(true);
  return report;
}

export const test = base.extend({
  /** A loopback server that keeps the body of each POST. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  collector: async ({}, use) => {
    const bodies = [];
    const server = createServer(async (request, response) => {
      if (request.method === 'POST') bodies.push(await text(request));
      response.writeHead(200, { 'Access-Control-Allow-Origin': '*' }).end('{}');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    await use({ bodies, host: `127.0.0.1:${server.address().port}` });
    server.close().closeAllConnections();
  },
});
