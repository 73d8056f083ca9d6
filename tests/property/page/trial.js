import { Actor, learnEnums } from './actor.js';
import { advance, nextTask, reallyWait } from './clock.js';
import { contentsOf } from './contents.js';
import { mendsAfter, mendsBefore, misledGetters } from './quirks.js';
import { learnParameters, stateOf } from './state.js';

/** The twin lives in a frame that the layer is not installed in. Its natives also lose the subject unseen. */
const untouched = document.body.appendChild(document.createElement('iframe')).contentWindow;
learnEnums(untouched);
learnParameters(untouched);

/** The only reasons that a simulated loss on an unchanged GPU can give. */
const FAIR_HAND_OVERS = ['contentLost', 'readOfLostContent'];
const TICK_MS = 50;
const PATIENCE = 1000;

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
  /** The events that reached the page's own handlers. */
  heard = [];

  constructor({ api, attributes, listensFor = [], exact }) {
    this.api = api;
    this.mustBeExact = exact;
    this.listensFor = listensFor;
    this.twin = new Actor(untouched, api, attributes);
    this.subject = new Actor(globalThis, api, attributes);
    for (const type of listensFor)
      this.subject.gl.canvas.addEventListener(`webglcontext${type}`, () => this.heard.push(type));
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
      if (this.mustBeExact || !FAIR_HAND_OVERS.includes(reason)) this.fail(`handed over, ${reason}: ${detail}`);
      this.outcome = 'handedOver';
      this.excuse = detail;
    }
    if (type === 'verdict' && !this.over) {
      this.awaitsVerdict = false;
      if (/GL error/.test(reason)) this.fail(reason);
      if (reason.includes('No exact copy') && this.mustBeExact) this.fail(`${verdict}: ${reason}`);
      if (reason.includes('No exact copy')) this.excuse = reason;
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
  async settle(ticks = 12, ms = TICK_MS) {
    for (let tick = 0; tick < ticks; tick++) {
      await advance(ms);
      await passLatestFence();
    }
  }

  markers = {
    FRAME: () => this.settle(1, 16),
    SLOW_FRAME: () => this.settle(1, 150),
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
      const drew = this.trace.slice(this.trace.lastIndexOf('LOSE')).some((line) => /^(multiD|d)raw[AER]/.test(line));
      if (unowed.length)
        await this.differ(`errors of ${drew ? 'draws and other ' : ''}calls in the outage`, '', `${unowed}`);
      this.owed.clear();
    },
  };

  /** Runs a line on both contexts. Returns a difference, if there is one, as the arguments of `differ`. */
  step(line) {
    const { twin, subject } = this;
    const [expected, actual] = this.markers[line] ? [] : [twin.run(line), subject.run(line)];
    const errors = twin.takeErrors();
    this.refused = errors.length > 0;
    this.trace.push(this.refused || expected?.startsWith('throws') ? `${line} // ${errors[0] ?? expected}` : line);
    this.unreliable.push(...misledGetters(twin, line, this.refused));
    // A getter that misleads the twin may be refused where it is not misled.
    const mayBeRefused = this.unreliable.some((getters) => getters.test(line)) ? ['0x500', '0x502'] : [];
    if (this.lost) for (const code of [...errors, ...mayBeRefused]) this.owed.add(code);
    const raised = `${this.lost || this.over ? errors : subject.takeErrors()}`;
    if (expected !== actual) return [line, expected, actual, line.startsWith('read(')];
    if (raised !== `${errors}`) return [`errors of ${line}`, `${errors}`, raised];
  }

  async run(lines) {
    const lossy = lines.includes('LOSE');
    for (const pending = [...lines]; pending.length && !this.over; ) {
      const line = pending.shift();
      // Only the other markers end the task: a loss comes in the middle of one.
      if (line === 'LOSE') this.markers.LOSE();
      else if (this.markers[line]) await this.markers[line]();
      for (const next of [...mendsBefore(this.twin, line), line]) {
        const difference = this.step(next);
        if (difference) await this.differ(...difference);
      }
      pending.unshift(...mendsAfter(this.twin, line, { refused: this.refused, lossy }));
    }
  }

  async compare(inspect, isContent) {
    const { twin, subject, api } = this;
    if (this.over) return;
    const actuals = inspect(subject, api, this.trace);
    for (const [label, value] of inspect(twin, api, this.trace)) {
      const [expected, actual] = [twin.describe(value), subject.describe(actuals.next().value?.[1])];
      if (expected !== actual) await this.differ(label, expected, actual, isContent);
      else if (subject.gl.isContextLost()) await nextTask();
      if (this.over) return;
    }
  }

  /** The page's handlers run after a hand-over, and never otherwise. */
  async checkHandlers() {
    const owed = this.outcome === 'handedOver' && this.listensFor.includes('lost') ? ['lost'] : [];
    for (let waits = 0; this.heard.length < owed.length && waits < PATIENCE; waits++) {
      await advance(1);
      await reallyWait(1);
    }
    if (`${this.heard}` !== `${owed}`) this.fail(`the page's handlers: expected [${owed}], got [${this.heard}]`);
  }

  async end() {
    for (let ticks = 0; this.awaitsVerdict && !this.over; ticks++) {
      if (ticks > 100) this.fail('No verdict came.');
      await advance(TICK_MS);
    }
    await nextTask();
    await this.checkHandlers();
    this.stopListening();
    this.loseTwin();
    this.subject.gl.getExtension('WEBGL_lose_context')?.loseContext();
  }
}

/**
 * Runs the lines on a watched context and on its native twin, then compares all their state and contents.
 * `outcome` is `exact`, `reported` or `handedOver`; `problem` is null unless the layer did wrong.
 * `stages` is how many of those three steps it took; a program may give a number to stop at.
 */
globalThis.trial = async (program) => {
  const trial = new Trial(program);
  running = trial;
  const stages = [() => trial.run(program.lines), () => trial.compare(stateOf), () => trial.compare(contentsOf, true)];
  let reached = 0;
  while (reached < (program.stages ?? stages.length) && !trial.over) await stages[reached++]();
  const gpuDied = !!trial.problem && trial.twin.isDead;
  await trial.end();
  const { outcome, problem, excuse, trace } = trial;
  return { outcome, problem, excuse, trace, stages: reached, gpuDied };
};

/** Runs the lines on the twin alone, to see whether they end the page or, as it returns, the GPU process. */
globalThis.withoutLayer = ({ api, attributes, lines }) => {
  const twin = new Actor(untouched, api, attributes);
  for (const line of lines) twin.run(line);
  twin.takeErrors();
  return twin.isDead;
};
