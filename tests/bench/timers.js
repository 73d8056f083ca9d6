// Runs in the page before any tool, so it waits for the GPU with the browser's own function.
const { readPixels } = WebGL2RenderingContext.prototype;
const { getContext } = HTMLCanvasElement.prototype;
const nextFrame = () => new Promise(requestAnimationFrame);
const context = () => getContext.call(document.querySelector('canvas'), 'webgl2');
const pixel = new Uint8Array(4);
const { RGBA, UNSIGNED_BYTE } = WebGL2RenderingContext;
const waitForGpu = () => readPixels.call(context(), 0, 0, 1, 1, RGBA, UNSIGNED_BYTE, pixel);

// Added before the layer's own listener, which hides the event from all later ones.
let onRestored;
addEventListener('webglcontextrestored', () => onRestored?.(performance.now()), true);
const restored = () =>
  new Promise((resolve) => {
    onRestored = resolve;
  });

function pixels() {
  const { width, height } = context().canvas;
  const bytes = new Uint8Array(width * height * 4);
  readPixels.call(context(), 0, 0, width, height, RGBA, UNSIGNED_BYTE, bytes);
  return new Uint32Array(bytes.buffer);
}

/** Or the figure would be the page's recovery under the layer's name. */
function refuseHandOver() {
  const handOver = window.vitals?.exportLog().events.find(({ type }) => type === 'handOver');
  if (handOver) throw new Error(`The layer handed over: ${handOver.detail}`);
}

function drawsAs(wanted) {
  try {
    scene.draw();
  } catch {
    // The engine is not ready yet.
    return false;
  }
  return pixels().filter((value, index) => value !== wanted[index]).length <= wanted.length / 1000;
}

/** All times are in milliseconds. */
window.timers = {
  /** The median time to submit one frame's calls. */
  async submission(duration) {
    const times = [];
    for (const end = performance.now() + duration; performance.now() < end; waitForGpu()) {
      await nextFrame();
      const start = performance.now();
      scene.draw();
      times.push(performance.now() - start);
    }
    return times.sort((a, b) => a - b)[times.length >> 1];
  },

  /** Whole frames, with whatever runs between them. */
  async frames(duration) {
    await scene.play?.();
    const start = performance.now();
    let count = 0;
    for (; performance.now() < start + duration; count++) {
      await nextFrame();
      scene.draw();
      // Or frames would only queue up, far ahead of the GPU.
      waitForGpu();
    }
    const elapsed = performance.now() - start;
    scene.pause?.();
    return { count, elapsed };
  },

  async once(...args) {
    const start = performance.now();
    scene.draw(...args);
    await nextFrame();
    waitForGpu();
    return performance.now() - start;
  },

  async simulatedCycle() {
    const extension = context().getExtension('WEBGL_lose_context');
    const back = restored();
    if (window.vitals) void vitals.simulateGpuSwitch({ outageMs: 50 });
    else {
      extension.loseContext();
      setTimeout(() => extension.restoreContext(), 50);
    }
    const start = await back;
    do await new Promise((resolve) => setTimeout(resolve));
    while (window.vitals && vitals.contexts()[0].state !== 'alive');
    waitForGpu();
    const elapsed = performance.now() - start;
    refuseHandOver();
    return elapsed;
  },

  /** Call before the loss. From the browser's restore to the first frame with the same pixels. */
  async firstRightFrame() {
    scene.draw();
    const wanted = pixels();
    const start = await restored();
    do await nextFrame();
    while (!drawsAs(wanted) && performance.now() - start < 10_000);
    const elapsed = performance.now() - start;
    if (elapsed >= 10_000) throw new Error('The picture did not come back.');
    refuseHandOver();
    return elapsed;
  },
};
