import { killGpuProcess } from '../support/gpu.ts';
import { expect, GREEN, test } from './support.ts';

const reasons = (page) => page.evaluate(() => kit.eventsOf('handOver').map(({ reason }) => reason));

test('pages with handlers that do harm never have them run', async ({ start }) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    const handlers = {
      throws: () => JSON.parse('{'),
      asksForReload: (event) => event.preventDefault() ?? document.body.append('please reload'),
      deletesEverything: (_, { gl, program }) => gl.deleteProgram(program),
    };
    const pages = Object.values(handlers).map((handler) => {
      const page = kit.solid();
      for (const type of ['webglcontextlost', 'webglcontextrestored'])
        page.gl.canvas.addEventListener(type, (event) => handler(event, page));
      return page;
    });
    const verdicts = await kit.switchGpu({ repeat: 3 });
    return [
      verdicts.map(({ verdict }) => verdict),
      pages.map(({ gl }) => kit.pixel(gl)),
      document.body.textContent.trim(),
    ];
  });
  expect(result).toEqual([Array(9).fill('recovered'), Array(3).fill(GREEN), '']);
});

test("the page's own loseContext passes through, frees the copies, and protection resumes after it", async ({
  start,
}) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    const { gl, program } = kit.solid();
    const seen = kit.listen(gl, { recover: true });
    const extension = gl.getExtension('WEBGL_lose_context');
    // Too early, as it is without the layer.
    gl.canvas.addEventListener('webglcontextlost', () => extension.restoreContext());
    extension.loseContext();
    await kit.until(() => seen.length);
    await kit.skip(200);
    const lost = [gl.isContextLost(), gl.getExtension('WEBGL_lose_context'), vitals.contexts()[0].copies, [...seen]];
    extension.restoreContext();
    await kit.until(() => seen.length > 1);
    const old = gl.isProgram(program);
    kit.quad(gl);
    gl.uniform4f(gl.getUniformLocation(kit.program(gl, kit.SOLID), 'color'), 0, 1, 0, 1);
    await kit.cycle(gl);
    const causes = kit.eventsOf('contextLost').map(({ cause }) => cause === 'deliberate');
    return {
      lost,
      old,
      pixel: kit.pixel(gl),
      causes,
      by: kit.eventsOf('contextRestored').map(({ recoveredBy }) => recoveredBy),
    };
  });
  expect(result).toEqual({
    lost: [true, null, 0, ['lost']],
    old: false,
    pixel: GREEN,
    causes: [true, false],
    by: ['page', 'layer'],
  });
  expect(await reasons(page)).toEqual([]);
});

test('a page that disposes of its context during a hidden outage sees it lost, and it stays lost', async ({
  start,
}) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    const { gl } = kit.solid();
    const seen = kit.listen(gl, { recover: true });
    const extension = gl.getExtension('WEBGL_lose_context');
    kit.lose(gl);
    await kit.lossHeard(gl);
    extension.loseContext();
    await kit.restore(gl);
    await kit.skip(100);
    return [seen, gl.isContextLost()];
  });
  expect(result).toEqual([['lost'], true]);
});

test('content with no copy is handed to a page that can recover, and reported to one that cannot', async ({
  start,
}) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    const seen = [true, false].map((recover) => {
      const { gl } = kit.solid();
      kit.target(gl);
      kit.drawPastRedo(gl);
      return kit.listen(gl, { recover });
    });
    const reports = await kit.switchGpu();
    return {
      seen,
      by: reports.map(({ recoveredBy }) => recoveredBy),
      verdict: reports[1].verdict,
      missing: reports[1].counts.missing,
    };
  });
  expect(result).toEqual({ seen: [['lost', 'restored'], []], by: ['page', 'layer'], verdict: 'partly', missing: 1 });
  expect(await reasons(page)).toEqual(['contentLost']);
});

test('a depth buffer that is relied on after the loss leads to a hand-over then', async ({ start }) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    // WebGL 1 has no way to read it.
    const { gl } = kit.solid('webgl');
    const seen = kit.listen(gl, { recover: true });
    kit.target(gl);
    const depth = gl.createRenderbuffer();
    gl.bindRenderbuffer(gl.RENDERBUFFER, depth);
    gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT16, 32, 32);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, depth);
    gl.enable(gl.DEPTH_TEST);
    kit.draw(gl);
    await kit.settle();
    const [{ verdict }] = await kit.switchGpu();
    const quiet = [...seen];
    gl.clear(gl.COLOR_BUFFER_BIT);
    kit.draw(gl);
    await kit.skipUntil(() => seen.length > 1);
    return [verdict, quiet, seen, gl.isContextLost()];
  });
  expect(result).toEqual(['recovered', [], ['lost', 'restored'], false]);
  expect(await reasons(page)).toEqual(['contentLost']);
});

for (const redoable of [false, true]) {
  const outcome = redoable
    ? 'that is lost halfway gives the right result'
    : 'that cannot be redone gives the standard loss, not a wrong result';
  test(`a calculation between two float textures ${outcome}`, async ({ start }) => {
    const page = await start();
    const result = await page.evaluate(async (redoable) => {
      const gl = kit.context();
      const seen = kit.listen(gl);
      gl.getExtension('EXT_color_buffer_float');
      kit.quad(gl);
      const targets = [0, 1].map(() => kit.target(gl, { internal: gl.RGBA32F, type: gl.FLOAT }));
      kit.program(gl, 'uniform sampler2D t;void main(){gl_FragColor=texture2D(t,v)+1.;}');
      const iterate = async (steps) => {
        for (let step = 0; step < steps; step++) {
          await kit.frame();
          targets.reverse();
          gl.bindFramebuffer(gl.FRAMEBUFFER, targets[0].framebuffer);
          gl.bindTexture(gl.TEXTURE_2D, targets[1].texture);
          kit.draw(gl);
        }
      };
      await iterate(50);
      if (!redoable) kit.drawPastRedo(gl);
      await kit.cycle(gl);
      await iterate(50);
      const sum = new Float32Array(4).fill(-1);
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.FLOAT, sum);
      const straightAfter = [sum[0], gl.isContextLost(), gl.getError()];
      await kit.skip(50);
      return [...straightAfter, seen];
    }, redoable);
    expect(result).toEqual(redoable ? [100, false, 0, []] : [-1, true, 0x9242, ['lost']]);
    expect(await reasons(page)).toEqual(redoable ? [] : ['readOfLostContent']);
  });
}

test('at the deadline the page gets the standard event, and a late restore only if it cancelled that', async ({
  start,
}) => {
  const page = await start({ restoreDeadlineMs: 100 });
  const result = await page.evaluate(async () => {
    const pages = [true, false].map((recover) => {
      const { gl } = kit.solid();
      kit.lose(gl);
      return { gl, seen: kit.listen(gl, { recover }) };
    });
    await kit.skipUntil(() => pages.every(({ seen }) => seen.length));
    const errors = pages.map(({ gl }) => [gl.getError(), gl.getError()]);
    for (const { gl } of pages) await kit.restore(gl);
    await kit.until(() => pages[0].seen.length > 1);
    await kit.skip(100);
    return [errors, pages.map(({ gl, seen }) => [seen, gl.isContextLost()])];
  });
  expect(result).toEqual([
    Array(2).fill([0x9242, 0]),
    [
      [['lost', 'restored'], false],
      [['lost'], true],
    ],
  ]);
  expect(await reasons(page)).toEqual(['noRestore', 'noRestore']);
});

test('the deadline does not run while the page is hidden', async ({ start }) => {
  const page = await start({ restoreDeadlineMs: 50 });
  const result = await page.evaluate(async () => {
    // A headless page is never hidden.
    Object.defineProperty(document, 'hidden', { value: true });
    const { gl } = kit.solid();
    const seen = kit.listen(gl);
    await kit.cycle(gl, () => kit.skip(300));
    return [seen, kit.pixel(gl)];
  });
  expect(result).toEqual([[], GREEN]);
});

test('on a site that the browser has blocked after two real crashes, the layer hands over and stops', async ({
  startBlocking,
}) => {
  const { browser, page } = await startBlocking({ restoreDeadlineMs: 4000 });
  await page.evaluate(() => {
    globalThis.gl = kit.solid().gl;
    globalThis.seen = kit.listen(gl);
  });
  await killGpuProcess(browser);
  await page.evaluate(() => kit.verdict());
  await killGpuProcess(browser);
  // The deadline is not skipped: the browser must have had the time to restore, and not have done so.
  const outcome = await page.evaluate(() => kit.until(() => seen.length && [seen, gl.isContextLost()]));
  expect(outcome).toEqual([['lost'], true]);
  expect(await reasons(page)).toEqual(['noRestore']);
});

test('evicted contexts are handed over at once, and none is brought back', async ({ start }) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    globalThis.contexts = Array.from({ length: 21 }, () => kit.context());
    const seen = contexts.map((gl) => kit.listen(gl));
    await kit.until(() => seen.flat().length >= 5);
    await kit.skip(500);
    const causes = kit.eventsOf('contextLost').map(({ cause }) => cause);
    return {
      causes,
      seen: seen.flat(),
      lost: contexts.filter((gl) => gl.isContextLost()).length,
      restores: kit.eventsOf('contextRestored'),
    };
  });
  expect(result).toEqual({ causes: Array(5).fill('evicted'), seen: Array(5).fill('lost'), lost: 5, restores: [] });
  expect(await reasons(page)).toEqual(Array(5).fill('evicted'));
});

test('with no room for a stand-in, a query in the outage is handed over and nothing is evicted', async ({ start }) => {
  const page = await start();
  const result = await page.evaluate(() => {
    const contexts = Array.from({ length: 16 }, () => kit.context());
    kit.lose(contexts[15]);
    return [contexts[15].getParameter(contexts[15].VIEWPORT), contexts.filter((gl) => gl.isContextLost()).length];
  });
  expect(result).toEqual([null, 1]);
  expect(await reasons(page)).toEqual(['unanswerableQuery']);
});

test('a rebuild that causes the next loss is tried three times and no more', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const result = await page.evaluate(async () => {
    let attempts = -1;
    kit.fake('bufferData', (native, _, gl) => {
      if (++attempts === 0) return native();
      kit.lose(gl);
      kit.restore(gl);
    });
    kit.install();
    const { gl } = kit.solid();
    const seen = kit.listen(gl);
    kit.lose(gl);
    await kit.restore(gl);
    await kit.until(() => seen.length);
    await kit.skip(200);
    return [attempts, seen, gl.isContextLost()];
  });
  expect(result).toEqual([3, ['lost'], true]);
  expect(await reasons(page)).toEqual(['repeatedLoss']);
});

test('a page whose every first frame loses the context again is handed over', async ({ start }) => {
  const page = await start();
  const losses = await page.evaluate(async () => {
    const { gl } = kit.solid();
    const seen = kit.listen(gl);
    const hang = () => kit.lose(gl) ?? kit.restore(gl);
    vitals.on('contextRestored', hang);
    hang();
    await kit.until(() => seen.length);
    return kit.eventsOf('contextLost').length;
  });
  expect(losses).toBe(5);
  expect(await reasons(page)).toEqual(['repeatedLoss']);
});

for (const lack of ['limit', 'extension', 'nothing in use']) {
  test(`a weaker GPU that lacks ${lack === 'nothing in use' ? `${lack} is rebuilt on` : `a needed ${lack} is handed over`}`, async ({
    start,
  }) => {
    const page = await start({ mode: 'loaded' });
    const [seen, details] = await page.evaluate(async (lack) => {
      let weaker = false;
      const largest = lack === 'limit' ? 16 : 64;
      kit.fake('getParameter', (native, [pname], gl) => (weaker && pname === gl.MAX_TEXTURE_SIZE ? largest : native()));
      kit.fake('getExtension', (native, [name]) =>
        weaker && lack === 'extension' && name === 'EXT_float_blend' ? null : native(),
      );
      kit.install();
      const { gl } = kit.solid();
      const seen = kit.listen(gl, { recover: true });
      gl.getExtension('EXT_color_buffer_float');
      gl.getExtension('EXT_float_blend');
      kit.target(gl, { internal: gl.RGBA32F, type: gl.FLOAT });
      gl.enable(gl.BLEND);
      weaker = true;
      await kit.cycle(gl);
      return [seen, kit.eventsOf('handOver').map(({ reason, detail }) => `${reason}: ${detail}`)];
    }, lack);
    const expected = { limit: 'room for a 32x32 2D texture', extension: 'EXT_float_blend' }[lack];
    expect(details).toEqual(expected ? [`weakerGpu: The new GPU lacks ${expected}.`] : []);
    expect(seen).toEqual(expected ? ['lost', 'restored'] : []);
  });
}

test('lost content is repaired by a copy or a blit only if its source has every pixel', async ({ start }) => {
  const page = await start();
  const lost = await page.evaluate(async () => {
    const writes = [
      (gl, x) => gl.copyTexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, x, 0, 32, 32),
      (gl, x) => gl.blitFramebuffer(x, 0, x + 32, 32, 0, 0, 32, 32, gl.COLOR_BUFFER_BIT, gl.NEAREST),
    ];
    const lost = [];
    for (const [write, x] of writes.flatMap((write) => [0, 16].map((x) => [write, x]))) {
      const { gl, target } = await kit.lostTarget();
      write(gl, x);
      gl.bindFramebuffer(gl.READ_FRAMEBUFFER, target.framebuffer);
      kit.read(gl);
      lost.push(gl.isContextLost());
    }
    return lost;
  });
  expect(lost).toEqual([false, true, false, true]);
});

test('lost content is not repaired by a call that GL refuses, and the page still gets that error', async ({
  start,
}) => {
  const page = await start();
  const results = await page.evaluate(async () => {
    const writes = [
      (gl, right) => gl.clearBufferfv(gl.COLOR, 0, right ? [0, 0, 0, 0] : [0]),
      (gl, right) => gl.blitFramebuffer(0, 0, 32, 32, 0, 0, 32, 32, gl.COLOR_BUFFER_BIT, right ? gl.NEAREST : gl.ONE),
      (gl, right) => {
        if (!right) gl.framebufferRenderbuffer(gl.DRAW_FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, unsized(gl));
        gl.clear(gl.COLOR_BUFFER_BIT);
      },
      (gl, right) => {
        if (!right) gl.framebufferRenderbuffer(gl.READ_FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, unsized(gl));
        gl.copyTexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 0, 0, 32, 32);
      },
    ];
    function unsized(gl) {
      const renderbuffer = gl.createRenderbuffer();
      gl.bindRenderbuffer(gl.RENDERBUFFER, renderbuffer);
      return renderbuffer;
    }
    const results = [];
    for (const [write, right] of writes.flatMap((write) => [true, false].map((right) => [write, right]))) {
      const { gl, target } = await kit.lostTarget();
      write(gl, right);
      const refused = gl.getError() !== gl.NO_ERROR;
      gl.bindFramebuffer(gl.FRAMEBUFFER, target.framebuffer);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, null);
      kit.read(gl);
      results.push({ refused, lost: gl.isContextLost() });
    }
    return results;
  });
  expect(results).toEqual([1, 2, 3, 4].flatMap(() => [false, true].map((refused) => ({ refused, lost: refused }))));
});

test('a target that is redrawn on each frame is no reason to hand over when a long hang precedes the loss', async ({
  start,
}) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    const { gl } = kit.solid();
    const seen = kit.listen(gl, { recover: true });
    kit.target(gl);
    const frame = () => {
      gl.clear(gl.COLOR_BUFFER_BIT);
      kit.draw(gl);
    };
    for (let count = 0; count < 4; count++) await kit.frame().then(frame);
    await kit.skip(2500);
    frame();
    kit.animate(frame);
    await kit.cycle(gl);
    return [(await kit.verdict()).verdict, seen];
  });
  expect(result).toEqual(['recovered', []]);
});
