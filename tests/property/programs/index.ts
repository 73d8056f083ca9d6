import fc from 'fast-check';
import { bufferActions, vertexActions } from './buffers.ts';
import { framebufferActions } from './framebuffers.ts';
import { drawActions, feedbackActions, programActions, samplerActions } from './programs.ts';
import { canvasActions, queryActions, stateActions } from './state.ts';
import { textureActions } from './textures.ts';
import { Writer } from './writer.ts';

const COMMON = [textureActions, textureActions, framebufferActions, framebufferActions, drawActions, programActions];
const WEBGL1 = [...COMMON, bufferActions, vertexActions, stateActions, queryActions, canvasActions];
const TOPICS = { webgl: WEBGL1, webgl2: [...WEBGL1, feedbackActions, samplerActions] };

/** Lines that only a working context can answer. An outage without them stays in the journal. */
const NEEDS_ANSWER = /^(\w+ = )?(get|is|check|read\(|gl\.drawingBuffer\w+$)|canvas\(|bitmap\(|image(Data)?\(/;

const choice = (...values) => fc.noBias(fc.constantFrom(...values));
/** Each step is the seed of one action, so that shrinking drops whole actions. */
const steps = (most) => fc.array(fc.noShrink(fc.noBias(fc.nat())), { maxLength: most, size: 'max' });

const loss = fc.record({
  before: steps(30),
  settled: choice(false, true, true),
  /** How many of the last calls before it fall into the outage instead, so that it can cut an action in two. */
  cut: fc.nat(4),
  during: steps(6),
  asks: choice(false, true),
});

function write(api, { topics, errorRate, attributes, losses, after }) {
  const writer = new Writer(api === 'webgl2', errorRate);
  writer.fences = topics.includes(queryActions);
  const { lines } = writer;
  const act = (seeds) => {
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
    const outage = lines.splice(at).filter((line) => asks || !NEEDS_ANSWER.test(line));
    lines.push(...(settled ? ['SETTLE'] : []), 'LOSE', ...outage, 'RESTORE');
  }
  act(after);
  return { api, attributes, lines };
}

/** GL programs. Each keeps to a few topics, so that its calls meet each other. */
export const programs = (api, { lossy }) =>
  fc
    .record({
      topics: fc.array(choice(...TOPICS[api]), { minLength: 2, maxLength: 5 }),
      errorRate: choice(0, 0.1, 0.3),
      attributes: fc.record({
        alpha: choice(true, true, false),
        stencil: choice(false, true),
        preserveDrawingBuffer: choice(false, true),
      }),
      losses: lossy ? fc.array(loss, { minLength: 1, maxLength: 2 }) : fc.constant([]),
      after: steps(lossy ? 10 : 50),
    })
    .map((plan) => write(api, plan));
