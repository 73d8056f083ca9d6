// Runs in the page before any tool, so it waits for the GPU with the browser's own function.
const { readPixels } = WebGL2RenderingContext.prototype;
const { getContext } = HTMLCanvasElement.prototype;
const nextFrame = () => new Promise(requestAnimationFrame);
const context = () => getContext.call(document.querySelector('canvas'), 'webgl2');
const pixel = new Uint8Array(4);
const { RGBA, UNSIGNED_BYTE } = WebGL2RenderingContext;
const waitForGpu = () => readPixels.call(context(), 0, 0, 1, 1, RGBA, UNSIGNED_BYTE, pixel);

/** When the browser restores the canvas, before any listener of the layer or the engine. */
const restored = () =>
  new Promise((resolve) => {
    addEventListener('webglcontextrestored', () => resolve(performance.now()), { capture: true, once: true });
  });

function pixels() {
  const { canvas } = context();
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d', { willReadFrequently: true });
  copy.drawImage(canvas, 0, 0);
  return new Uint32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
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
    return performance.now() - start;
  },

  /** Call before the loss. From the browser's restore to the first frame with the same pixels. */
  async firstRightFrame() {
    scene.draw();
    const wanted = pixels();
    const start = await restored();
    do await nextFrame();
    while (!drawsAs(wanted) && performance.now() - start < 10_000);
    if (performance.now() - start >= 10_000) throw new Error('The picture did not come back.');
    return performance.now() - start;
  },
};
