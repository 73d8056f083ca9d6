const COUNTED = {
  glObjects: 'Object.getPrototypeOf(WebGLTexture.prototype)',
  locations: 'WebGLUniformLocation.prototype',
  contexts: 'WebGL2RenderingContext.prototype',
  weakReferences: 'WeakRef.prototype',
};

/** Measures a page from outside, through the DevTools protocol, after collecting its garbage. */
export async function gaugeFor(page) {
  const session = await page.context().newCDPSession(page);

  async function collect() {
    // What one pass frees can release more in a finaliser, which runs in a later task.
    for (let pass = 0; pass < 2; pass++) await session.send('HeapProfiler.collectGarbage');
  }

  async function instancesOf(expression) {
    const objectGroup = 'gauge';
    const { result } = await session.send('Runtime.evaluate', { expression, objectGroup });
    const { objects } = await session.send('Runtime.queryObjects', { prototypeObjectId: result.objectId, objectGroup });
    await session.send('Runtime.releaseObjectGroup', { objectGroup });
    return Number(/\d+/.exec(objects.description)[0]);
  }

  async function heapBytes() {
    await collect();
    const { usedSize, backingStorageSize, embedderHeapUsedSize } = await session.send('Runtime.getHeapUsage');
    return usedSize + backingStorageSize + embedderHeapUsedSize;
  }

  /** The log is meant to grow, up to its own limit. Emptying its events shows what else does. */
  async function read() {
    const withLog = await heapBytes();
    await page.evaluate(() => {
      for (const event of vitals.backlog()) for (const key in event) if (key !== 'type') event[key] = undefined;
    });
    const heap = await heapBytes();
    const { jsEventListeners: listeners, nodes } = await session.send('Memory.getDOMCounters');
    const counts = { listeners, nodes };
    for (const [name, prototype] of Object.entries(COUNTED)) counts[name] = await instancesOf(prototype);
    const memory = await page.evaluate(() => vitals.contexts().map(({ memUsed, copies }) => ({ memUsed, copies })));
    return { heap, log: withLog - heap, counts, memory };
  }

  return { collect, read };
}
