import fc from 'fast-check';
import { bufferActions, vertexActions } from './buffers.ts';
import { framebufferActions } from './framebuffers.ts';
import { drawActions, feedbackActions, programActions, samplerActions } from './programs.ts';
import { sceneActions } from './scenes.ts';
import { NAMES_A_SOURCE } from './sources.ts';
import { canvasActions, queryActions, stateActions } from './state.ts';
import { textureActions } from './textures.ts';
import { Writer } from './writer.ts';

const COMMON = [textureActions, textureActions, framebufferActions, framebufferActions, drawActions, programActions];
const WEBGL1 = [...COMMON, bufferActions, vertexActions, stateActions, queryActions, canvasActions];
const TOPICS = { webgl: WEBGL1, webgl2: [...WEBGL1, feedbackActions, samplerActions] };

/** Lines that only a working context can answer. An outage without them stays in the journal. */
const NEEDS_ANSWER = /^(\w+ = )?(get|is|check|read\(|gl\.drawingBuffer\w+$)/;
const canWait = (line) => !NEEDS_ANSWER.test(line) && !NAMES_A_SOURCE.test(line);

const ACTIONS_PER_DRAW = 8;

const choice = (...values) => fc.constantFrom(...values);
/** Each step is the seed of one action. */
const steps = (most) => fc.array(fc.nat(), { maxLength: most, size: 'max' });

const loss = (most) =>
  fc.record({
    before: steps(most),
    settled: choice(false, true),
    /** How many of the last calls before it fall into the outage instead, so that it can cut an action in two. */
    cut: fc.nat(4),
    during: steps(6),
    asks: choice(false, true),
  });

function write(api, { topics, errorRate, exact, losses, after }) {
  const writer = new Writer(api === 'webgl2', errorRate);
  writer.fences = topics.includes(queryActions);
  writer.exact = exact;
  const { lines } = writer;
  const act = (seeds) => {
    writer.drawsLeft = Math.ceil(seeds.length / ACTIONS_PER_DRAW);
    for (const seed of seeds) {
      writer.state = seed;
      writer.pick(writer.pick(topics))(writer);
      if (writer.chance(0.15)) lines.push(writer.chance(0.25) ? 'SETTLE' : 'FRAME');
    }
  };
  for (const { before, settled, cut, during, asks } of losses) {
    const earliest = lines.length;
    act(before);
    const at = Math.max(earliest, lines.length - cut);
    act(during);
    const outage = lines.splice(at).filter((line) => asks || exact || canWait(line));
    lines.push(...(settled ? ['SETTLE'] : []), 'LOSE', ...outage, 'RESTORE');
  }
  act(after);
  return lines;
}

/** A program keeps to a few topics, so that its calls meet each other. */
const mixed = (api, ...always) => ({
  topics: fc
    .array(choice(...TOPICS[api]), { minLength: 2, maxLength: 5 - always.length * 2 })
    .map((some) => [...some, ...always]),
  errorRate: choice(0, 0.1, 0.3),
});

const lossy = (most) => ({ losses: fc.array(loss(most), { minLength: 1, maxLength: 2 }), after: steps(most / 3) });
const unbroken = (mode) => ({ mode: choice(mode), losses: choice([]), after: steps(50), exact: choice(true) });

/** The kinds of program, each with its share. With `exact`, neither a report nor a hand-over excuses a difference. */
const KINDS = [
  [13, (api) => ({ ...mixed(api), ...lossy(30) })],
  [2, (api) => ({ ...mixed(api, sceneActions), ...lossy(18) })],
  [2, () => ({ topics: choice([sceneActions]), errorRate: choice(0), ...lossy(15), exact: choice(true) })],
  [2, (api) => ({ ...mixed(api), ...unbroken('protect') })],
  [1, (api) => ({ ...mixed(api), ...unbroken('observe') })],
];

const PAGE = {
  attributes: fc.record({
    alpha: choice(true, true, false),
    stencil: choice(false, true),
    preserveDrawingBuffer: choice(false, true),
  }),
  listensFor: choice([], [], [], ['lost'], ['restored'], ['lost', 'restored']),
};

/** A seed's programs are numbered, and each can be made without those before it. */
export function programAt(seed, number) {
  const api = number % 2 ? 'webgl2' : 'webgl';
  const plans = KINDS.map(([weight, kind]) => ({ weight, arbitrary: fc.record({ ...kind(api), ...PAGE }) }));
  const mixer = new Writer();
  mixer.state = Math.imul(seed, 0x2545f491) ^ number;
  const [plan] = fc.sample(fc.oneof(...plans), { seed: mixer.int(0, 2 ** 31 - 1), numRuns: 1, unbiased: true });
  const { mode, attributes, listensFor, exact } = plan;
  return { api, mode, attributes, listensFor, exact, lines: write(api, plan) };
}
