import { killGpuProcess } from '../support/gpu.ts';

const HD = { width: 1280, height: 720 };
const UPLOADED = 256 * 2 ** 20;
/** Long enough for the layer's deferred copies. It is real time, since the kit's clock would be part of every figure. */
const SETTLE_MS = 1500;

const time = (page, timer, ...args) => page.evaluate(([timer, args]) => timers[timer](...args), [timer, args]);

/** JavaScript objects, array buffers and the browser's own objects that are still reachable. */
async function heldBytes(page) {
  await page.cdp.send('HeapProfiler.collectGarbage');
  const { usedSize, backingStorageSize, embedderHeapUsedSize } = await page.cdp.send('Runtime.getHeapUsage');
  return usedSize + backingStorageSize + embedderHeapUsedSize;
}

async function mainThreadMs(page) {
  const { metrics } = await page.cdp.send('Performance.getMetrics');
  return metrics.find(({ name }) => name === 'TaskDuration').value * 1000;
}

/** `show` is `ratio`, to the unpatched page, or `value`. `most` holds the targets. */
const line = (title, cells, unit, most = {}, show = 'ratio') => ({ title, cells, unit, most, show });

const REFERENCE = { id: 'raw/reference', calls: 3000, most: { observe: 1.1, protect: 1.35 } };
const BATCHER = { id: 'raw/batcher', calls: 3000, most: { observe: 1.1, protect: 1.4 } };

const recorded = (id) => ({ id, size: { width: 32, height: 32, recorded: true }, most: { protect: 1.5 } });

const submission =
  (title, { id, size, calls, most }, prepare) =>
  async (lab) => {
    // A new page each time, since the engine compiles the same loop better in some pages than in others.
    const { call } = await lab.interleave(async (tool) => {
      const page = await lab.open(tool, id, size);
      await time(page, 'submission', 500);
      await prepare?.(page);
      await time(page, 'submission', 1500);
      const call = ((await time(page, 'submission', 700)) * 1e6) / (calls ?? (await page.evaluate(() => scene.calls)));
      await lab.closePages();
      return { call };
    });
    return [line(title, call, 'ns a call', most)];
  };

const wholeFrames = (title, id) => async (lab) => {
  const pageOf = lab.pages(id, HD, async (page) => {
    await page.cdp.send('Performance.enable', { timeDomain: 'threadTicks' });
    await time(page, 'frames', SETTLE_MS);
  });
  const { frame, thread } = await lab.interleave(async (tool) => {
    const page = await pageOf(tool);
    const busyBefore = await mainThreadMs(page);
    const { count, elapsed } = await time(page, 'frames', SETTLE_MS);
    // What the layer does once a page comes to rest must not be charged to the next page.
    const busy = (await mainThreadMs(page)) - busyBefore;
    await page.waitForTimeout(500);
    return { frame: elapsed / count, thread: busy / count };
  });
  return [
    line(`Whole frames: ${title}`, frame, 'ms'),
    line(`Main thread in those frames: ${title}`, thread, 'ms', { observe: 1.1, protect: 1.3 }),
  ];
};

async function garbage(lab) {
  const pageOf = lab.pages('raw/reference', {}, (page) => time(page, 'frames', 2000));
  const total = ({ selfSize, children }) => children.reduce((sum, child) => sum + total(child), selfSize);
  const { bytes } = await lab.interleave(async (tool) => {
    const page = await pageOf(tool);
    // The layer does more in the first frames after a pause.
    await time(page, 'frames', SETTLE_MS);
    await page.cdp.send('HeapProfiler.startSampling', {
      samplingInterval: 256,
      includeObjectsCollectedByMajorGC: true,
      includeObjectsCollectedByMinorGC: true,
    });
    const { count } = await time(page, 'frames', 1000);
    return { bytes: total((await page.cdp.send('HeapProfiler.stopSampling')).profile.head) / count };
  });
  return [line('Garbage in a steady frame of 3,000 calls', bytes, 'bytes', {}, 'value')];
}

const loading = (scene) => async (lab) => {
  const { load, held } = await lab.interleave(async (tool) => {
    const page = await lab.open(tool, `raw/${scene}`);
    const before = await heldBytes(page);
    const load = await time(page, 'once');
    await page.waitForTimeout(SETTLE_MS);
    // Bitmaps are outside the heap, so the layer's own count stands in where it is larger.
    const counted = await page.evaluate(() => window.vitals?.contexts()[0].copies ?? 0);
    const held = Math.max((await heldBytes(page)) - before, counted) / UPLOADED;
    await lab.closePages();
    return { load, held };
  });
  return [
    line(`Loading 256 MB of textures from ${scene}`, load, 'ms', { protect: 1.3 }),
    line(`Copies of those ${scene}`, held, 'times their bytes', { protect: 1.1 }, 'value'),
  ];
};

const rebuild = (title, id) => async (lab) => {
  const { frame } = await lab.interleave(
    async (tool) => {
      const page = await lab.open(tool, id, HD);
      await time(page, 'frames', SETTLE_MS);
      await page.evaluate(() => {
        window.pending = timers.firstRightFrame();
      });
      await killGpuProcess(lab.browser);
      const frame = await page.evaluate(() => pending);
      await lab.closePages();
      return { frame };
    },
    ['native', 'protect'],
  );
  return [line(`Restore to first right frame: ${title}`, frame, 'ms', { protect: 1 })];
};

async function scale(lab) {
  async function withResources(count) {
    const page = await lab.open('protect', 'raw/resources');
    const before = await heldBytes(page);
    await time(page, 'once', count);
    await page.waitForTimeout(SETTLE_MS);
    const figures = { bytes: (await heldBytes(page)) - before, ms: await time(page, 'simulatedCycle') };
    await lab.closePages();
    return figures;
  }
  const { ms, bytes } = await lab.interleave(async () => {
    const [few, many] = [await withResources(1000), await withResources(10_000)];
    return { ms: many.ms / few.ms, bytes: many.bytes / few.bytes };
  }, ['protect']);
  return [
    line('Rebuild time, 10,000 resources to 1,000', ms, 'times', { protect: 12 }, 'value'),
    line('Memory, 10,000 resources to 1,000', bytes, 'times', { protect: 12 }, 'value'),
  ];
}

/** A name's part before the dash selects its whole group. */
export const ROWS = {
  'calls-fresh': submission('Reference workload', REFERENCE),
  'calls-recovered': submission('Reference workload after a recovery', REFERENCE, (page) =>
    time(page, 'simulatedCycle'),
  ),
  'calls-batcher': submission('Batcher', BATCHER),
  'calls-heap': submission('Calls of a compiled engine', { id: 'raw/heap', calls: 3000 }),
  'engines-three': submission('Calls recorded from three.js', recorded('three/crowd')),
  'engines-babylon': submission('Calls recorded from Babylon.js', recorded('babylon/crowd')),
  'engines-pixi': submission('Calls recorded from PixiJS', recorded('pixi/crowd')),
  'calls-strokes': submission('Strokes that are kept for redoing', { id: 'raw/strokes', calls: 50 }),
  'calls-flat': submission('Calls on a 2D canvas', { id: 'raw/flat', calls: 3000 }),
  'frames-three': wholeFrames('three.js', 'three/shadows'),
  'frames-pixi': wholeFrames('PixiJS sprites', 'pixi/sprites'),
  'frames-buffer': wholeFrames('streamed buffer', 'raw/streamedBuffer'),
  'frames-video': wholeFrames('video texture', 'raw/videoTexture'),
  garbage,
  'load-arrays': loading('arrays'),
  'load-bitmaps': loading('bitmaps'),
  'rebuild-three': rebuild('three.js', 'three/shadows'),
  'rebuild-babylon': rebuild('Babylon.js', 'babylon/shadows'),
  scale,
};
