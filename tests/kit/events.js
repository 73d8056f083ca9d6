// What the layer, the global `vitals`, has said.
(() => {
  const eventsOf = (type) => vitals.exportLog().events.filter((event) => event.type === type);

  function idOf({ canvas }) {
    canvas.id ||= `c${Math.random().toString(36).slice(2)}`;
    return vitals.contexts().find(({ label }) => label === `canvas#${canvas.id}`).id;
  }

  /** A browser ends a real outage in its own time, so skipping would only run out the layer's deadline. */
  const isOutage = () => vitals.contexts().some(({ state }) => state === 'lost');
  const judged = (condition) => kit.skipUntil(condition, isOutage);

  Object.assign(kit, {
    eventsOf,
    idOf,
    /** Waits for something that the layer says after a restore. */
    judged,
    verdict: (cycle = 1) => judged(() => eventsOf('verdict').findLast((event) => event.cycle === cycle)),

    /** Waits until each of these contexts has a verdict, and gives the latest. */
    verdictsOf(contexts, cycle = 1) {
      const ids = contexts.map(idOf);
      return judged(() => {
        const events = eventsOf('verdict').filter((event) => event.cycle === cycle);
        const verdicts = ids.map((id) => events.findLast(({ contextId }) => contextId === id));
        return verdicts.every(Boolean) && verdicts;
      });
    },

    /** The latest state of each row. */
    findings: (code) => [
      ...new Map(eventsOf('finding').flatMap((event) => (event.code === code ? [[event.key, event]] : []))).values(),
    ],

    /** An event leaves out the lists that still hold, so the present picture is the sum of all. */
    memory: () => Object.assign({}, ...eventsOf('memory')),

    /** Long enough for the layer to find a context idle. */
    rest: () => kit.skip(400),

    /** `simulateGpuSwitch`, with the outage and the wait for its verdicts skipped. */
    switchGpu: (options) => kit.skipThrough(vitals.simulateGpuSwitch({ outageMs: 0, ...options })),

    install(options) {
      self.vitals = GpuVitals.install(options);
    },
  });
})();
