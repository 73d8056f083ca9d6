import { killGpuProcessAfter } from '../support/gpu.ts';
import { addKit } from '../support/kit.ts';
import { expect, test } from './support.ts';

test('content past the budget is handed to a page that listens in any way', async ({ start }) => {
  const page = await start({ copyBudget: 1000 });
  const outcomes = await page.evaluate(async () => {
    const [LOST, RESTORED] = ['webglcontextlost', 'webglcontextrestored'];
    const cancel = (event) => event.preventDefault();
    const wirings = {
      'only for the loss': (canvas) => canvas.addEventListener(LOST, cancel),
      'on an ancestor': (canvas) => canvas.parentNode.addEventListener(RESTORED, cancel, true),
      'through the prototype': (canvas) => EventTarget.prototype.addEventListener.call(canvas, LOST, cancel),
      'with an object': (canvas) => canvas.addEventListener(LOST, { handleEvent: cancel }),
      'no longer': (canvas) => canvas.addEventListener(LOST, cancel) ?? canvas.removeEventListener(LOST, cancel),
      'until a signal': (canvas) => canvas.addEventListener(LOST, cancel, { signal: AbortSignal.abort() }),
      'only through our own Shader': (_, gl) =>
        new GpuVitals.Shader(gl, 'void main(){gl_Position=vec4(0);}', 'void main(){}'),
    };
    globalThis.kept = Object.values(wirings).map((wire) => {
      const { gl } = kit.solid();
      document.body.appendChild(document.createElement('div')).append(gl.canvas);
      kit.image(gl, kit.noise(4096), 32);
      wire(gl.canvas, gl);
      return gl;
    });
    await kit.switchGpu();
    const told = (gl) => kit.eventsOf('handOver').some(({ contextId }) => contextId === kit.idOf(gl));
    return Object.keys(wirings).filter((_, index) => told(kept[index]));
  });
  expect(outcomes).toEqual(['only for the loss', 'on an ancestor', 'through the prototype', 'with an object']);
});

test('only the loop that draws to the lost context waits for it', async ({ start }) => {
  const page = await start();
  const frames = await page.evaluate(async () => {
    const [lost, live] = [kit.solid().gl, kit.solid().gl];
    const frames = { lost: 0, lostAskingFirst: 0, live: 0, both: 0, unrelated: 0 };
    const drawn = { lost: [lost], live: [live], both: [lost, live], unrelated: [] };
    for (const name in drawn) kit.animate(() => drawn[name].forEach(kit.draw) ?? frames[name]++);
    (function loop() {
      requestAnimationFrame(() => loop());
      kit.draw(lost);
      frames.lostAskingFirst++;
    })();
    await kit.until(() => frames.lost > 3);
    let during;
    await kit.cycle(lost, async () => {
      for (const name in frames) frames[name] = 0;
      await kit.frames(10);
      during = { ...frames };
    });
    await kit.until(() => frames.lost > 3 && frames.lostAskingFirst > 3);
    return during;
  });
  expect(Object.keys(frames).filter((name) => frames[name] <= 2)).toEqual(['lost', 'lostAskingFirst']);
  expect(Math.min(frames.live, frames.both, frames.unrelated)).toBeGreaterThanOrEqual(9);
});

test('a loop that an exception ends is a failure, one that goes on is not, and one that just stops is unknown', async ({
  page,
  open,
}) => {
  await addKit(page);
  await open();
  const results = await page.evaluate(async () => {
    const results = [];
    for (const ending of ['throws', 'throws and goes on', 'stops']) {
      const { gl } = kit.solid();
      let frames = 0;
      let ends = false;
      (function loop() {
        const endsNow = ends;
        ends = false;
        kit.draw(gl);
        frames++;
        if (!endsNow || ending.includes('goes on')) requestAnimationFrame(loop);
        if (endsNow && ending !== 'stops') throw new Error('The loop broke.');
      })();
      await kit.until(() => frames > 12);
      const reports = kit.switchGpu({ contextId: kit.idOf(gl), outageMs: 100 });
      ends = true;
      const [{ verdict, contextId }] = await reports;
      const findings = kit.eventsOf('finding').filter((finding) => finding.contextId === contextId);
      results.push([verdict, ...findings.map(({ code, detail }) => `${code}: ${/The loop broke/.test(detail)}`)]);
    }
    return results;
  });
  const finding = 'exceptionDuringCycle: true';
  expect(results).toEqual([['failed', finding], ['recovered', finding], ['unknown']]);
});

test('a loss in a hidden tab is judged once the page has been shown and has drawn', async ({ start }) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    // A headless page is never hidden.
    let hidden = false;
    Object.defineProperty(document, 'hidden', { get: () => hidden });
    const { gl } = kit.solid();
    const seen = kit.listen(gl, { recover: true });
    let frames = 0;
    kit.animate(() => hidden || kit.draw(gl) || frames++);
    await kit.until(() => frames > 12);
    hidden = true;
    await kit.cycle(gl);
    await kit.verdict();
    await kit.settle();
    hidden = false;
    await kit.judged(() => kit.eventsOf('verdict').length > 1);
    return [kit.eventsOf('verdict').map(({ verdict }) => verdict), seen];
  });
  expect(result).toEqual([['unknown', 'recovered'], []]);
});

test('a verdict is revised when the page later repairs what was missing', async ({ start }) => {
  const page = await start();
  const verdicts = await page.evaluate(async () => {
    const { gl } = await kit.lostTarget();
    await kit.verdict();
    gl.clear(gl.COLOR_BUFFER_BIT);
    await kit.judged(() => kit.eventsOf('verdict').length > 1);
    return kit.eventsOf('verdict').map(({ verdict }) => verdict);
  });
  expect(verdicts).toEqual(['partly', 'recovered']);
});

test('a draw that hangs the GPU is revived once, never called recovered, and named; then the block is found', async ({
  startBlocking,
}) => {
  const { browser, page } = await startBlocking();
  await page.evaluate(async () => {
    const { gl } = kit.solid();
    gl.canvas.width = gl.canvas.height = 400;
    gl.viewport(0, 0, 400, 400);
    let frames = 0;
    kit.animate(() => kit.draw(gl) || frames++);
    await kit.until(() => frames > 12);
    vitals.on('contextRestored', () => console.log('restored'));
    const slow = 'void main(){float a=v.x;for(int i=0;i<60000;i++)a=sin(a*3.1+v.y)+cos(a);gl_FragColor=vec4(a);}';
    kit.program(gl, slow).label = 'march';
  });
  // The test plays the driver's watchdog.
  const watchdog = () => killGpuProcessAfter(browser, 2000);
  await Promise.all([watchdog(), page.waitForEvent('console', (message) => message.text() === 'restored')]);
  await watchdog();
  const events = await page.evaluate(async () => {
    await kit.verdict(2);
    return ['verdict', 'handOver', 'finding'].map(kit.eventsOf);
  });
  expect(events[0].map(({ verdict }) => verdict)).toEqual(['unknown', 'failed']);
  expect(events[1]).toMatchObject([{ cycle: 2, reason: 'repeatedLoss', detail: expect.stringContaining('march') }]);
  expect(events[2].map(({ code }) => code)).toContain('webglBlocked');
});
