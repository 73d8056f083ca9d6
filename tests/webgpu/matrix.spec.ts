import { writeFileSync } from 'node:fs';
import { Trial } from '../engines/trial.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { killGpuProcess } from '../support/gpu.ts';
import { colourCount } from '../support/test.ts';
import { expect, test } from './support.ts';

/** `recovers` marks those that come back without the layer too. */
const SCENES = [
  { id: 'webgpu-three/plain' },
  { id: 'webgpu-three/environmentMap' },
  { id: 'webgpu-three/particles' },
  { id: 'webgpu-three/trail' },
  { id: 'webgpu-three/onDemand' },
  { id: 'webgpu-babylon/box', recovers: true },
  { id: 'pixi/text' },
  { id: 'pixi/renderTexture' },
  { id: 'webgpu-tensorflow/weights' },
];

const keep = (name, picture) => writeFileSync(test.info().outputPath(`${name}.png`), picture);

/** Engines also make a context or a device only to try it, so the verdict is that of the row with the most memory. */
function verdictOf(trial, cycle) {
  const find = (cycle) => {
    const [{ id }] = vitals.contexts().sort((a, b) => b.memUsed - a.memUsed);
    return events.find((event) => event.type === 'verdict' && event.contextId === id && event.cycle === cycle);
  };
  return trial.page.waitForFunction(find, cycle, { polling: 50 }).then((handle) => handle.jsonValue());
}

test.describe.configure({ mode: 'parallel' });
test.afterEach(({ browser }) => Promise.all(browser.contexts().map((context) => context.close())));

for (const { id, recovers } of SCENES) {
  test(`${id} survives three GPU crashes when protected`, ONLY_IN_FULL, async ({ browser, server }) => {
    test.slow();
    const open = (mode) => Trial.open(browser, server, id, mode, { api: 'webgpu' });
    const [guarded, bare] = await Promise.all(['protect', 'none'].map(open));
    await Promise.all([guarded, bare].map((trial) => trial.start()));
    expect(guarded.numbers ? new Set(guarded.numbers).size : colourCount(guarded.picture)).toBeGreaterThan(20);
    expect(guarded.picture.equals(bare.picture), 'the layer changes nothing before a loss').toBe(true);
    expect(guarded.numbers).toEqual(bare.numbers);

    for (let crash = 1; crash <= 3; crash++) {
      await guarded.resume();
      await guarded.expectToMove();
      await killGpuProcess(browser);
      expect(await verdictOf(guarded, crash)).toMatchObject({ verdict: 'recovered', recoveredBy: 'layer' });
      if (guarded.builds) await Trial.stopTogether([guarded], open);
      expect(await guarded.changed(), `wrong after crash ${crash}`).toBe(0);
      keep(`protected-${crash}`, guarded.lastSeen);
      if (crash > 1) {
        expect(await guarded.changedOnRedraw(), `wrong on a redraw after crash ${crash}`).toBe(0);
        continue;
      }
      const changed = () => bare.changed().catch(() => 1);
      if (recovers) await expect.poll(changed, 'wrong when unprotected').toBe(0);
      else expect(await changed(), 'wrong when unprotected').toBeGreaterThan(0.01);
      test.info().annotations.push({ type: 'unprotected', description: `${await changed()}` });
      keep('unprotected', bare.lastSeen);
      await bare.close();
    }
    expect([...guarded.exceptions, ...(await guarded.events('handOver'))]).toEqual([]);
  });
}
