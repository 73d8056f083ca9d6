import { ONLY_IN_FULL } from '../support/full.ts';
import { drawing, expect, inspect, scenePage, storedHistory, test } from './support.ts';

const STRICT = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'nonce-n'; frame-src * blob:; require-trusted-types-for 'script'; trusted-types app",
};

const scene = (id, more = '') => `<!doctype html><script nonce="n">${drawing(id)}</script>${more}`;
const literal = (text) => JSON.stringify(text).replaceAll('<', '\\u003c');
const labels = (created) => created.map(({ label }) => label.replace('canvas#', '')).sort();

test('every kind of frame is monitored under a strict CSP, each as a realm of one session', async ({
  extension,
  page,
  server,
}) => {
  const add = (id, more) => new URL(server.add(`/${id}.html`, scene(id, more), STRICT)).pathname;
  const outer = add('crossSite', `<iframe src="${server.origin}${add('nested')}"></iframe>`);
  add(
    'top',
    `<iframe src="${server.otherSite}${outer}"></iframe>
    <iframe sandbox="allow-scripts" src="${add('sandboxed')}"></iframe>
    <script nonce="n">
      const policy = trustedTypes.createPolicy('app', { createHTML: String });
      const frame = (properties) => document.body.appendChild(Object.assign(document.createElement('iframe'), properties));
      frame({ srcdoc: policy.createHTML(${literal(scene('srcdoc'))}) });
      frame({ src: URL.createObjectURL(new Blob([${literal(scene('blob'))}], { type: 'text/html' })) });
      globalThis.kept = Object.assign(frame().contentDocument.createElement('canvas'), { id: 'blank' }).getContext('webgl');
      const written = frame().contentDocument;
      written.write(policy.createHTML(${literal(scene('written'))}));
      written.close();
      frame().src = '${add('navigated')}';
    </script>`,
  );
  const all = ['blank', 'blob', 'crossSite', 'navigated', 'nested', 'sandboxed', 'srcdoc', 'top', 'written'];
  await extension.enable(server.origin);
  await extension.enable(server.otherSite);
  await page.goto(server.url('/top.html'));
  const inspected = await inspect(extension, page);

  await expect.poll(async () => labels(await inspected.events('contextCreated'))).toEqual(all);
  const created = await inspected.events('contextCreated');
  expect(new Set(created.map(({ realm }) => realm)).size).toBe(all.length);
  expect((await inspected.state('history')).sessions).toMatchObject([{ url: server.url('/top.html') }]);

  await inspected.call('simulateGpuSwitch', { outageMs: 20 });
  await expect.poll(() => inspected.count('contextRestored')).toBe(all.length);
  const { contextId } = created.find(({ label }) => label === 'canvas#nested');
  await inspected.call('simulateGpuSwitch', { contextId, outageMs: 20 });
  await expect.poll(() => inspected.count('contextRestored')).toBe(all.length + 1);
  expect((await inspected.events('contextLost')).slice(all.length)).toMatchObject([{ contextId, cycle: 2 }]);

  await page.evaluate(() => document.querySelector('[srcdoc]').remove());
  const removed = created.find(({ label }) => label === 'canvas#srcdoc');
  await expect.poll(() => inspected.events('contextCollected')).toMatchObject([{ contextId: removed.contextId }]);
});

test(
  'a frame of a site that is off is listed, and works alone once that site is on',
  ONLY_IN_FULL,
  async ({ extension, page, server }) => {
    server.add('/embedded.html', scenePage('embedded'));
    const frame = `<iframe src="${server.otherSite}/embedded.html"></iframe>`;
    await page.goto(
      server.add('/host.html', `<div><template shadowrootmode="closed">${frame}${frame}</template></div>`),
    );
    await extension.allow(server.otherSite);
    const inspected = await inspect(extension, page);
    await expect.poll(() => inspected.state('framesNotEnabled')).toEqual(['http://localhost']);

    await inspected.call('enable', 'http://localhost', { mode: 'observe', wrapWorkers: false });
    await expect.poll(() => inspected.count('contextCreated')).toBe(2);
    expect(await inspected.state('framesNotEnabled')).toEqual([]);

    await page.reload();
    const history = await storedHistory(extension);
    await expect.poll(history.sessions).toMatchObject([{ site: server.otherSite }, { site: server.otherSite }]);
    await expect.poll(() => history.events('contextCreated')).toHaveLength(2);
  },
);

test('a popup and a frame that start blank report each event once, under their own URL', async ({
  extension,
  page,
  server,
}) => {
  await extension.enable(server.origin);
  const [popup, framed] = ['popup', 'framed'].map((id) => server.add(`/${id}.html`, scenePage(id)));
  await page.goto(server.url());
  await page.evaluate(
    ([popup, framed]) => {
      document.body.appendChild(document.createElement('iframe')).src = framed;
      open().location = popup;
      open(popup);
    },
    [popup, framed],
  );
  const history = await storedHistory(extension);
  const summaries = async () => {
    const lines = [];
    for (const { id, url } of await history.sessions()) {
      const realms = await history.events('realm', id);
      lines.push([url, realms.at(-1).url, labels(await history.events('contextCreated', id))]);
    }
    return lines.sort();
  };
  await expect.poll(summaries).toEqual([
    [server.url(), framed, ['framed']],
    [popup, popup, ['popup']],
    [popup, popup, ['popup']],
  ]);
});
