import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const ISOLATED = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

const TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.mjs': 'text/javascript; charset=utf-8',
  '.css': 'text/css',
  '.json': 'application/json',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
  '.webm': 'video/webm',
};

export const BLANK = '<!doctype html><meta charset="utf-8"><title>Test</title><body style="margin:0">';

/** Serves the repository, and whatever a test adds, on a free loopback port. */
export async function startServer() {
  const added = new Map([
    ['/', { body: BLANK, headers: {} }],
    ['/favicon.ico', { body: '', headers: {} }],
  ]);
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, 'http://127.0.0.1');
    const entry = added.get(url.pathname);
    const body = entry?.body ?? (await readFile(path.join(ROOT, url.pathname)).catch(() => null));
    response.writeHead(body === null ? 404 : 200, {
      'Content-Type': TYPES[path.extname(url.pathname) || '.html'] ?? 'application/octet-stream',
      ...(url.searchParams.has('isolated') && ISOLATED),
      ...entry?.headers,
    });
    response.end(body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address();
  const origin = `http://127.0.0.1:${port}`;

  return {
    port,
    origin,
    /** The same server under another site's name. */
    otherSite: `http://localhost:${port}`,
    url: (pathname = '/') => new URL(pathname, origin).href,
    /** Serves `body` at `pathname`, typed by its extension, and returns its URL. */
    add(pathname, body, headers = {}) {
      added.set(pathname, { body, headers });
      return origin + pathname;
    },
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
