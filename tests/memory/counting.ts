/** Counts in `moved` the bytes that come from the GPU or from a canvas, and the most in one task. Then installs. */
export async function openCounting(start, options) {
  const page = await start({ mode: 'loaded' });
  await page.evaluate((options) => {
    self.moved = { bytes: 0, inTask: 0, mostInTask: 0 };
    /** The layer reads a pattern of this size once, to see whether the browser falsifies reads. */
    const PATTERN_BYTES = 64 * 64 * 4;
    function count({ byteLength }) {
      if (byteLength === PATTERN_BYTES) return;
      if (!moved.inTask) queueMicrotask(() => (moved.inTask = 0));
      moved.bytes += byteLength;
      moved.inTask += byteLength;
      moved.mostInTask = Math.max(moved.mostInTask, moved.inTask);
    }
    for (const [method, at] of Object.entries({ readPixels: 6, getBufferSubData: 2 })) {
      kit.fake(method, (read, args) => {
        if (ArrayBuffer.isView(args[at])) count(args[at]);
        return read();
      });
    }
    const { getImageData } = OffscreenCanvasRenderingContext2D.prototype;
    OffscreenCanvasRenderingContext2D.prototype.getImageData = function (...args) {
      const image = getImageData.apply(this, args);
      count(image.data);
      return image;
    };
    self.kept = [];
    kit.install({ thumbnails: false, ...options });

    /** What `work` and the rest after it cost. */
    self.costOf = async (work) => {
      const before = vitals.contexts().at(-1);
      Object.assign(moved, { bytes: 0, mostInTask: 0 });
      await work();
      await kit.rest();
      const { copies, memUsed } = vitals.contexts().at(-1);
      const { bytes: read, mostInTask } = moved;
      return { copied: copies - before.copies, allocated: memUsed - before.memUsed, read, mostInTask };
    };
  }, options);
  return page;
}
