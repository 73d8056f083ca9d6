import { layerScript } from '../support/gpu.ts';
import { colourCount, difference, expect, fixture, test } from './support.ts';

/** As fake timers and video capture do: nothing that is scheduled runs, and time stands still. Returns how to stop. */
function stopClocks() {
  const fakes = [
    [globalThis, 'setTimeout', () => 1],
    [globalThis, 'clearTimeout', () => {}],
    [globalThis, 'setInterval', () => 1],
    [globalThis, 'queueMicrotask', () => {}],
    [globalThis, 'requestAnimationFrame', () => 1],
    [performance, 'now', () => 0],
    [Date, 'now', () => 0],
  ];
  const originals = fakes.map(([holder, name]) => holder[name]);
  for (const [holder, name, fake] of fakes) holder[name] = fake;
  return () => {
    for (const [index, [holder, name]] of fakes.entries()) holder[name] = originals[index];
  };
}

test('a still page that was drawn under stopped clocks comes back', async ({ start, crashGpu }) => {
  const page = await start();
  await page.addScriptTag({ path: fixture('still-page.js') });
  await page.evaluate(`(async () => {
    const restart = (${stopClocks})();
    await stillPage();
    restart();
    await kit.settle();
  })()`);
  const before = await page.screenshot();
  await crashGpu();
  expect(await page.evaluate(() => kit.verdict())).toMatchObject({ verdict: 'recovered' });
  expect(colourCount(before)).toBeGreaterThan(64);
  expect(difference(before, await page.screenshot())).toBe(0);
});

/** What zone.js does: a task belongs to the zone that scheduled it, and each original stays under another name. */
function loadZones() {
  const zone = () => ({
    tasks: [],
    run(work) {
      const outer = Zone.current;
      Zone.current = this;
      try {
        return work();
      } finally {
        Zone.current = outer;
      }
    },
    wrap(callback) {
      return (...args) => this.run(() => callback(...args));
    },
  });
  const root = zone();
  globalThis.Zone = { root, current: root };
  globalThis.app = zone();
  for (const [holder, name, position] of [
    [globalThis, 'setTimeout', 0],
    [globalThis, 'queueMicrotask', 0],
    [globalThis, 'requestAnimationFrame', 0],
    [Promise.prototype, 'then', 0],
    [EventTarget.prototype, 'addEventListener', 1],
  ]) {
    const original = holder[name];
    holder[`__zone_symbol__${name}`] = original;
    holder[name] = function (...args) {
      const { current } = Zone;
      current.tasks.push(position ? args[0] : name);
      if (current !== root && typeof args[position] === 'function') args[position] = current.wrap(args[position]);
      return original.apply(this, args);
    };
  }
}

for (const zonesFirst of [true, false]) {
  test(`with zones loaded ${zonesFirst ? 'before' : 'after'} the layer, it gives the app no task, and leaves it its loop`, async ({
    start,
  }) => {
    const page = await start({ mode: 'none' });
    const steps = [loadZones, `(() => { ${layerScript({})} })()`];
    if (zonesFirst) steps[1] = `app.run(() => { ${layerScript({})} })`;
    for (const step of zonesFirst ? steps : steps.reverse()) await page.evaluate(step);
    const outcome = await page.evaluate(async () => {
      const image = Object.assign(new Image(), { src: document.createElement('canvas').toDataURL() });
      await image.decode();
      const gl = app.run(() => {
        const { gl } = kit.solid();
        kit.texture(gl);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
        kit.draw(gl);
        return gl;
      });
      await kit.cycle(gl, () => app.run(() => kit.draw(gl)));
      await kit.verdict();
      const tasks = app.tasks.splice(0);

      const inApp = [];
      app.run(() => kit.animate(() => kit.draw(gl) ?? inApp.push(Zone.current === app)));
      await kit.cycle(gl, () => kit.skip(100));
      const framesSoFar = inApp.length;
      await kit.until(() => inApp.length > framesSoFar + 2);
      return { tasks, leftItsZone: inApp.includes(false) };
    });
    expect(outcome).toEqual({ tasks: [], leftItsZone: false });
  });
}
