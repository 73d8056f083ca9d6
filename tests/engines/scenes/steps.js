let pace = 1;
let goal = 0;

/** Drives a scene that builds up over frames. Its picture depends on the number of steps alone, never on the clock. */
export const steps = {
  count: 0,

  /** The scene calls this on every frame, with what it does in one step. */
  take(step) {
    const end = Math.min(steps.count + pace, goal);
    while (steps.count < end) step(steps.count++);
  },

  /** Has the next frame take every step up to `count`, and later frames none. */
  stopAt(count) {
    [pace, goal] = [Number.POSITIVE_INFINITY, count];
  },

  /** One step a frame. A scene stands at step 0 until then. */
  resume() {
    [pace, goal] = [1, Number.POSITIVE_INFINITY];
  },
};

/** Points from 0 to 1 that spread evenly, so that a late mark seldom hides an early one. */
export const scatter = (step) => [(0.5 + step * 0.7548777) % 1, (0.5 + step * 0.5698403) % 1];
