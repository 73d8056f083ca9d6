import { Actor, learnEnums } from './actor.js';
import { advance, nextTask, reallyWait } from './clock.js';
import { contentsOf } from './contents.js';
import { learnParameters, stateOf } from './state.js';

/** The twin lives in a frame that the layer is not installed in. Its natives also lose the subject unseen. */
const untouched = document.body.appendChild(document.createElement('iframe')).contentWindow;
learnEnums(untouched);
learnParameters(untouched);

/** The only reasons that a simulated loss on an unchanged GPU can give. */
const FAIR_HAND_OVERS = ['contentLost', 'readOfLostContent'];
const TICK_MS = 50;
const PATIENCE = 1000;

/** Chromium notes some calls for its getters before its GPU process refuses them. Those getters then say nothing. */
const MISLEADING = [
  [/^vertexAttribI?Pointer/, /VERTEX_ATTRIB_ARRAY_(?!ENABLED|DIVISOR)| offset$|^errors of (multiD|d)raw/],
  [/^renderbufferStorage/, /RENDERBUFFER_(WIDTH|HEIGHT|INTERNAL_FORMAT)/],
  [/^bindBuffer(Base|Range)/, /(UNIFORM|TRANSFORM_FEEDBACK)_BUFFER_BINDING/],
  [/^framebuffer(Texture|Renderbuffer)/, /FRAMEBUFFER_ATTACHMENT_/],
];

/** Resolves once the GPU has passed the latest fence, so that a readback takes the same ticks on any machine. */
let passLatestFence = async () => {};
const { fenceSync, isSync, clientWaitSync } = WebGL2RenderingContext.prototype;
WebGL2RenderingContext.prototype.fenceSync = function (...args) {
  const fence = fenceSync.apply(this, args);
  passLatestFence = async () => {
    const flags = this.SYNC_FLUSH_COMMANDS_BIT;
    while (isSync.call(this, fence) && clientWaitSync.call(this, fence, flags, 0) === this.TIMEOUT_EXPIRED) {
      await reallyWait(0);
    }
  };
  return fence;
};

let running;
console.warn = (...parts) => running?.fail(`warning: ${parts.map((part) => part?.stack ?? part).join(' ')}`);

function excerpt(expected, actual) {
  let at = 0;
  while (expected[at] === actual[at]) at++;
  const from = Math.max(0, at - 20);
  return `expected ${expected.slice(from, at + 40)}, got ${actual.slice(from, at + 40)}${from ? ` (from ${from})` : ''}`;
}

class Trial {
  outcome = 'exact';
  problem = null;
  lost = false;
  awaitsVerdict = false;
  /** What the twin raised during the outage: the subject raises it late. */
  owed = new Set();
  /** The lines as run, with the twin's errors. */
  trace = [];
  unreliable = [];

  constructor({ api, attributes }) {
    this.api = api;
    this.twin = new Actor(untouched, api, attributes);
    this.subject = new Actor(globalThis, api, attributes);
    this.contextId = vitals.contexts().at(-1).id;
    this.stopListening = vitals.on('*', (event) => event.contextId === this.contextId && this.hear(event));
    const loser = this.twin.gl.getExtension('WEBGL_lose_context');
    const subjectsLoser = this.twin.gl.getExtension.call(this.subject.gl, 'WEBGL_lose_context');
    this.lose = () => loser.loseContext.call(subjectsLoser);
    this.restore = () => loser.restoreContext.call(subjectsLoser);
    this.loseTwin = () => loser.loseContext();
  }

  get over() {
    return !!this.problem || this.outcome === 'handedOver';
  }

  fail(problem) {
    this.problem ??= problem;
  }

  hear({ type, reason, detail, verdict }) {
    if (type === 'unprotected') this.fail(`stopped protecting: ${detail}`);
    if (type === 'contextRestored') this.lost = false;
    if (type === 'handOver') {
      if (!FAIR_HAND_OVERS.includes(reason)) this.fail(`handed over, ${reason}: ${detail}`);
      this.outcome = 'handedOver';
      this.excuse = detail;
    }
    if (type === 'verdict' && !this.over) {
      this.awaitsVerdict = false;
      if (/GL error/.test(reason)) this.fail(reason);
      if (verdict === 'partly') this.excuse = reason;
    }
  }

  /** Only contents may differ, and only once a verdict has said so. */
  async differ(label, expected, actual, isContent) {
    await nextTask();
    if (this.over || this.unreliable.some((getters) => getters.test(label))) return;
    if (isContent && this.excuse) this.outcome = 'reported';
    else this.fail(`${label}: ${excerpt(expected, actual)}`);
  }

  /** Time enough for the layer's readbacks. */
  async settle(ticks = 12) {
    for (let tick = 0; tick < ticks; tick++) {
      await advance(TICK_MS);
      await passLatestFence();
    }
  }

  markers = {
    FRAME: () => advance(16),
    SETTLE: () => this.settle(),
    LOSE: () => {
      this.lost = this.awaitsVerdict = true;
      this.lose();
    },
    RESTORE: async () => {
      await reallyWait(1);
      if (this.over) return;
      this.restore();
      for (let waits = 0; this.lost && !this.over; waits++) {
        if (waits > PATIENCE) this.fail('The context did not come back.');
        await reallyWait(1);
      }
      const unowed = this.over ? [] : this.subject.takeErrors().filter((code) => !this.owed.has(code));
      if (unowed.length) await this.differ('errors after the restore', '', `${unowed}`);
      this.owed.clear();
    },
  };

  async run(lines) {
    const { twin, subject } = this;
    for (const line of lines) {
      if (this.over) return;
      const marker = this.markers[line];
      // Only these end the task: a loss comes in the middle of one.
      if (line === 'LOSE') marker();
      else if (marker) await marker();
      const [expected, actual] = marker ? [] : [twin.run(line), subject.run(line)];
      const errors = twin.takeErrors();
      this.trace.push(errors.length || expected?.startsWith('throws') ? `${line} // ${errors[0] ?? expected}` : line);
      // A pointer without a buffer is not even sent on to be refused.
      const unchecked = line.includes('Pointer(') && !twin.gl.getParameter(twin.gl.ARRAY_BUFFER_BINDING);
      for (const [calls, getters] of errors.length || unchecked ? MISLEADING : [])
        if (calls.test(line)) this.unreliable.push(getters);
      // Chromium resets the other draw buffers' masks when it resizes; the layer puts back what the page had set.
      if (/^gl\.(canvas|drawingBuffer)|^drawingBuffer/.test(line))
        this.unreliable.push(/^draw buffer [1-9] COLOR_WRITEMASK/);
      if (expected !== actual) await this.differ(line, expected, actual, line.startsWith('read('));
      if (this.lost) for (const code of errors) this.owed.add(code);
      else if (!this.over) {
        const raised = `${subject.takeErrors()}`;
        if (raised !== `${errors}`) await this.differ(`errors of ${line}`, `${errors}`, raised);
      }
    }
  }

  async compare(inspect, isContent) {
    const { twin, subject, api } = this;
    if (this.over) return;
    const actuals = inspect(subject, api);
    for (const [label, value] of inspect(twin, api)) {
      const [expected, actual] = [twin.describe(value), subject.describe(actuals.next().value?.[1])];
      if (expected !== actual) await this.differ(label, expected, actual, isContent);
      else if (subject.gl.isContextLost()) await nextTask();
      if (this.over) return;
    }
  }

  async end() {
    for (let ticks = 0; this.awaitsVerdict && !this.over; ticks++) {
      if (ticks > 100) this.fail('No verdict came.');
      await advance(TICK_MS);
    }
    await nextTask();
    this.stopListening();
    this.loseTwin();
    this.subject.gl.getExtension('WEBGL_lose_context')?.loseContext();
  }
}

/**
 * Runs the lines on a watched context and on its native twin, then compares all their state and contents.
 * `outcome` is `exact`, `reported` or `handedOver`; `problem` is null unless the layer did wrong.
 */
globalThis.trial = async (program) => {
  const trial = new Trial(program);
  running = trial;
  await trial.run(program.lines);
  await trial.compare(stateOf, false);
  await trial.compare(contentsOf, true);
  await trial.end();
  const { outcome, problem, excuse, trace } = trial;
  return { outcome, problem, excuse, trace };
};
