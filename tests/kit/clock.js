// The clock of the page and the layer. It runs in real time, and a test can make it skip ahead instead of sleeping.
// Load it before the layer, which keeps the timers that it finds.
(() => {
  /** The longest skip. To the layer, a page whose time is being skipped animates at 20 frames a second. */
  const STEP_MS = 50;
  const POLL_MS = 4;
  const PATIENCE_MS = 15_000;

  const real = {
    now: performance.now.bind(performance),
    date: Date.now,
    setTimeout: setTimeout.bind(self),
    clearTimeout: clearTimeout.bind(self),
    requestAnimationFrame: requestAnimationFrame.bind(self),
  };
  const nextTask = (delay) => new Promise((resolve) => real.setTimeout(resolve, delay));

  let skipped = 0;
  let heldAt;
  const now = () => (heldAt ?? real.now()) + skipped;
  performance.now = now;
  Date.now = () => real.date() + skipped;

  /** By the id that the caller has. A skip gives each a new real timer. */
  const timers = new Map();
  self.setTimeout = (run, delay = 0, ...args) => {
    const fire = () => {
      timers.delete(id);
      run(...args);
    };
    const id = real.setTimeout(fire, delay);
    timers.set(id, { fire, due: now() + delay, handle: id });
    return id;
  };
  self.clearTimeout = (id) => {
    real.clearTimeout(timers.get(id)?.handle ?? id);
    timers.delete(id);
  };

  function jump(ms) {
    skipped += ms;
    for (const timer of [...timers.values()].sort((a, b) => a.due - b.due)) {
      real.clearTimeout(timer.handle);
      timer.handle = real.setTimeout(timer.fire, Math.ceil(timer.due - now()));
    }
  }

  /** Set while the page waits for an animation frame. */
  let wantedFrame;
  self.requestAnimationFrame = (callback) => {
    wantedFrame ??= new Promise((resolve) =>
      real.requestAnimationFrame(() => {
        wantedFrame = undefined;
        resolve();
      }),
    );
    return real.requestAnimationFrame(callback);
  };

  /** Held weakly, since tests check that what a page drops is collected. */
  const fences = new Set();
  const { fenceSync, flush, getSyncParameter, isSync, SYNC_STATUS, UNSIGNALED } = WebGL2RenderingContext.prototype;
  WebGL2RenderingContext.prototype.fenceSync = function (...args) {
    const sync = fenceSync.apply(this, args);
    if (sync) fences.add([this, sync].map((object) => new WeakRef(object)));
    return sync;
  };

  function hasPassed(fence) {
    const [gl, sync] = fence.map((reference) => reference.deref());
    const waits = gl && sync && isSync.call(gl, sync) && getSyncParameter.call(gl, sync, SYNC_STATUS) === UNSIGNALED;
    if (waits) flush.call(gl);
    else fences.delete(fence);
    return !waits;
  }

  /** Gives the first truthy value of `condition`, which it tries after each `pause`. */
  async function poll(condition, pause) {
    for (const start = real.now(); real.now() - start < PATIENCE_MS; await pause()) {
      const value = condition();
      if (value) return value;
    }
    throw new Error(`Timed out on ${condition}`);
  }

  const until = (condition) => poll(condition, () => nextTask(POLL_MS));

  /**
   * Lets the page draw and the GPU catch up, then skips what is left of a step, and runs the timers that are due.
   * Gives the time that counts. On a still page a wait for the GPU does not, so a busy machine takes no fewer steps.
   */
  async function step() {
    const start = now();
    const animates = Boolean(wantedFrame);
    await wantedFrame;
    await nextTask();
    const pending = [...fences];
    await until(() => pending.every(hasPassed));
    jump(Math.max(0, Math.ceil(start + STEP_MS - now())));
    await nextTask();
    return animates ? now() - start : STEP_MS;
  }

  async function skip(ms) {
    for (let left = ms; left > 0; ) left -= await step();
  }

  const frame = () => new Promise(requestAnimationFrame);

  async function frames(count) {
    for (let left = count; left > 0; left--) await frame();
  }

  self.kit = Object.assign(self.kit ?? {}, {
    frame,
    frames,
    nextTask: () => nextTask(),
    /** Waits for a state, in real time. */
    until,
    /** Lets at least `ms` go by. */
    skip,
    /** Moves the clock at once, with no frames in between. */
    jump,

    /** Stops the clock, but not the timers, until the returned function is called. Then a slow machine is in time. */
    hold() {
      heldAt = real.now();
      return () => {
        skipped -= real.now() - (heldAt ?? real.now());
        heldAt = undefined;
      };
    },

    /** Waits for a state that a timer brings about. Time is not skipped while `isRealWait` holds. */
    skipUntil: (condition, isRealWait) => poll(condition, () => (isRealWait?.() ? nextTask(POLL_MS) : step())),

    /** The same for a promise. */
    async skipThrough(promise) {
      let settled = false;
      const end = () => {
        settled = true;
      };
      promise.then(end, end);
      await poll(() => settled, step);
      return promise;
    },

    /** The page is presented, and the second goes by within which what only the GPU has is promised to be safe. */
    async settle() {
      await frames(2);
      await skip(1000);
    },
  });
})();
