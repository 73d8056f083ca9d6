import { ONLY_IN_FULL } from '../support/full.ts';
import { test } from './panel-support.ts';
import { drawing, expect, inspect } from './support.ts';

/** Worker script: allocates 4 MB in its first task, and says how that went. */
const START_UP = `
  self.gl = new OffscreenCanvas(8, 8).getContext('webgl2');
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, 1024, 1024);
  postMessage(self.name + ': ' + (gl.isContextLost() ? 'lost' : gl.getError() === gl.OUT_OF_MEMORY ? 'full' : 'fine'));`;

test(
  '"Arm and reload" reaches the start-up of workers and frames, for one load',
  ONLY_IN_FULL,
  async ({ extension, page, server }) => {
    server.add('/plain.js', START_UP);
    server.add(
      '/framed.html',
      `<script>${drawing()}; parent.postMessage('frame: ' + gl.isContextLost(), '*')</script>`,
    );
    const url = server.add(
      '/app.html',
      `<script>
      var heard = [];
      onmessage = ({ data }) => heard.push(data);
      var workers = [new Worker('plain.js'), new Worker('plain.js', { name: 'named', type: 'module' })];
      for (const worker of workers) worker.onmessage = onmessage;
    </script><iframe src="/" sandbox="allow-scripts"></iframe>`,
    );
    await extension.enable(server.origin, { mode: 'observe', wrapWorkers: true });
    await page.goto(url);
    const inspected = await inspect(extension, page);
    const heard = () => page.evaluate('heard.toSorted()');
    const inSandbox = () => page.frames()[1].evaluate(() => globalThis[Symbol.for('gpu-vitals')].faults.armed);
    const reloadWith = (faults) => Promise.all([page.waitForEvent('load'), inspected.call('reloadWithFaults', faults)]);
    await expect.poll(heard).toEqual([': fine', 'named: fine']);

    await reloadWith({ memoryBudget: { bytes: 2 ** 20, onExceeded: 'error' } });
    await expect.poll(heard).toEqual([': full', 'named: full']);
    await reloadWith({ loseAtStartUp: true });
    await expect.poll(heard).toEqual([': lost', 'named: lost']);
    await expect.poll(inSandbox).toEqual({ loseAtStartUp: true });

    await page.evaluate(() => {
      heard.length = 0;
      document.body.appendChild(document.createElement('iframe')).src = '/framed.html';
    });
    await expect.poll(heard).toEqual(['frame: true']);

    await page.reload();
    await expect.poll(heard).toEqual([': fine', 'named: fine']);
    await page.frames()[1].evaluate(`${drawing()}; null`);
    await expect.poll(() => inspected.count('contextCreated')).toBe(3);
    expect(await inSandbox()).toEqual({});
  },
);

/** Tells the top page its own name, and whether its first context was lost at once. */
const reporting = (id) =>
  `<script>${drawing()}; top.postMessage('${id}' + name + (gl.isContextLost() ? ' lost' : ' fine'), '*')</script>`;

// An opaque page has no storage, and neither have its frames.
for (const [kind, headers] of Object.entries({
  'an ordinary': {},
  'a sandboxed': { 'Content-Security-Policy': 'sandbox allow-scripts' },
})) {
  test(
    `faults are on time in each kind of frame of ${kind} page, in this tab and load alone, and a late one is named`,
    ONLY_IN_FULL,
    async ({ extension, inspect, page, server }) => {
      const add = (id, more = '') => new URL(server.add(`/${id}.html`, reporting(id) + more)).pathname;
      const sandbox = 'sandbox="allow-scripts"';
      const url = server.add(
        '/host.html',
        `<script>var heard = []; onmessage = ({ data }) => heard.push(data)</script>${reporting('top')}
        <iframe ${sandbox} src="${add('sandboxed', `<iframe src="${add('nested')}"></iframe>`)}"></iframe>
        <iframe src="${server.otherSite}${add('crossSite')}"></iframe>
        <script>var early = frames[0]</script>
        <iframe src="data:text/html,${encodeURIComponent(reporting('data'))}"></iframe>
        <iframe ${sandbox} src="${server.otherSite}${add('both')}"></iframe>
        <iframe ${sandbox} srcdoc="${reporting('srcdoc')}"></iframe>`,
        headers,
      );
      const all = (state) => 'both crossSite data nested sandboxed srcdoc top'.split(' ').map((id) => `${id} ${state}`);
      const heardIn = (tab) => expect.poll(() => tab.evaluate('heard.toSorted()'));
      await extension.enable(server.otherSite, { mode: 'observe' });
      const { panel, button } = await inspect({ mode: 'observe', path: '/host.html' });
      const late = panel.locator('.notice').filter({ hasText: 'Start-up not tested' });
      await heardIn(page).toEqual(all('fine'));
      await button('Faults').click();
      await panel.getByLabel('Lose during start-up').check();
      await Promise.all([page.waitForEvent('load'), button('Arm and reload').click()]);
      // A frame in markup is loaded twice, and in a process of its own the first load may get as far as its script.
      const lost = () => expect.poll(() => page.evaluate("heard.filter((text) => text.endsWith('lost')).toSorted()"));
      await lost().toEqual(all('lost'));

      const otherTab = await extension.context.newPage();
      await otherTab.goto(url);
      await heardIn(otherTab).toEqual(all('fine'));
      await otherTab.close();

      await page.evaluate((html) => {
        heard.length = 0;
        const frame = (source) =>
          Object.assign(document.createElement('iframe'), { sandbox: 'allow-scripts', ...source });
        const src = URL.createObjectURL(new Blob([html], { type: 'text/html' }));
        document.body.appendChild(frame({ src }));
        URL.revokeObjectURL(src);
        document.body.appendChild(frame()).srcdoc = html;
        const holder = document.body.appendChild(document.createElement('div'));
        holder.attachShadow({ mode: 'closed' }).append(frame({ srcdoc: html }));
        const markup = frame({ srcdoc: html }).outerHTML;
        document.body.appendChild(document.createElement('div')).innerHTML = markup;
        document.body.insertAdjacentHTML('beforeend', markup);
      }, reporting('later'));
      await lost().toEqual(Array(5).fill('later lost'));
      const asWritten = () =>
        early === frames[0] &&
        [...document.querySelectorAll('iframe')].every(
          (frame, at) => frame.contentWindow === frames[at] && !frame.name,
        );
      expect(await page.evaluate(asWritten)).toBe(true);
      await expect(panel.getByText('Faults armed:')).toBeVisible();
      await expect(late).toBeHidden();

      await page.evaluate((srcdoc) => {
        heard.length = 0;
        document.body.append(
          Object.assign(document.createElement('iframe'), { sandbox: 'allow-scripts', name: 'Own', srcdoc }),
        );
      }, reporting('named'));
      await heardIn(page).toEqual(['namedOwn fine']);
      await expect(late).toContainText('too late for the frame about:srcdoc.');
      await button('Reload that frame with the faults').click();
      await heardIn(page).toEqual(['namedOwn fine', 'namedOwn lost']);
      await expect(late).toBeHidden();

      await page.reload();
      await heardIn(page).toEqual(all('fine'));
      await expect(late).toBeHidden();
    },
  );
}
