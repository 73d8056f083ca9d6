import { ONLY_IN_FULL } from '../support/full.ts';
import { drawing, expect, inspect, test } from './support.ts';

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
