import { created, Gpu } from '../../../renderer-core/lifecycle/gpu.ts';
import { Host } from '../../../renderer-core/lifecycle/host.ts';
import { takeTiming } from '../../../renderer-core/platform/timing.ts';

/** Gives the layer a clock that moves only by `advance`. */
function steppedClock() {
  let now = 1000;
  let lastId = 0;
  const timers = new Map();
  const microtasks = [];
  takeTiming({
    now: () => now,
    date: () => now,
    setTimeout(run, delayMs = 0, ...args) {
      timers.set(++lastId, { due: now + delayMs, run: () => run(...args) });
      return lastId;
    },
    clearTimeout: (id) => timers.delete(id),
    queueMicrotask: (run) => microtasks.push(run),
  });
  return function advance(ms) {
    const end = now + ms;
    for (;;) {
      while (microtasks.length) microtasks.shift()();
      const [id, next] = [...timers].sort(([, a], [, b]) => a.due - b.due)[0] ?? [];
      if (!next || next.due > end) break;
      timers.delete(id);
      now = next.due;
      next.run();
    }
    now = end;
  };
}

/** A GPU of no API, which is all that the neutral rooms know. */
class PlainGpu extends Gpu {
  hardware = { vendor: 'Vendor', renderer: 'First GPU', limits: {}, extensions: [] };
  gone = false;

  isGone() {
    return this.gone;
  }

  responds() {
    return !this.gone;
  }
}

export function world(settings = {}, ...features) {
  const advance = steppedClock();
  const events = [];
  let made = 0;
  const host = new Host({
    realm: 'test',
    settings: {
      mode: 'protect',
      criticalThreshold: 2 ** 30,
      copyBudget: 2 ** 30,
      restoreDeadlineMs: 5000,
      ...settings,
    },
    emit: (type, payload) => events.push({ type, ...payload }),
    newContextId: () => `test.${++made}`,
  });
  for (const feature of features) feature(host);
  function addGpu() {
    const gpu = new PlainGpu(host, 'webgl');
    host.add(gpu);
    created.notify(gpu);
    return gpu;
  }
  const eventsOf = (type) => events.filter((event) => event.type === type);
  return { host, gpu: addGpu(), addGpu, advance, events, eventsOf };
}
