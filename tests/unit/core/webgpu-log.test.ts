import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stepsBehind } from '../../../renderer-core/webgpu/content/liveness.ts';
import { Content } from '../../../renderer-core/webgpu/shadow/content.ts';
import { writableBindings } from '../../../renderer-core/webgpu/track/writable.ts';

const SIZE = 6;
const contents = [0, 1, 2].map(() => new Content({}, SIZE));
const access = fc
  .tuple(fc.constantFrom(...contents), fc.nat(SIZE - 1), fc.integer({ min: 1, max: SIZE }), fc.boolean())
  .map(([content, from, length, replaces]) => content.range(from, length, replaces));
const work = fc.record({
  kind: fc.constant('work'),
  reads: fc.array(access, { maxLength: 2 }),
  writes: fc.array(access, { minLength: 1, maxLength: 2 }),
  salt: fc.nat(),
});

/** Each write depends on all that its step read, and on what was there unless it replaces that. */
function run(steps) {
  const values = new Map(contents.map((content) => [content, Array(SIZE).fill(0)]));
  const mix = (sum, value) => (Math.imul(sum, 31) + value + 1) | 0;
  for (const { reads, writes, salt } of steps) {
    const read = reads.flatMap(({ content, from, to }) => values.get(content).slice(from, to)).reduce(mix, salt);
    for (const { content, from, to, replaces } of writes) {
      const cells = values.get(content);
      for (let at = from; at < Math.min(to, SIZE); at++) cells[at] = mix(read, replaces ? 0 : cells[at]);
    }
  }
  return values;
}

test('the steps behind a content make it just as all the steps do', () => {
  const [wanted] = contents;
  fc.assert(
    fc.property(fc.array(work, { maxLength: 30 }), (steps) => {
      const live = stepsBehind(steps, { isWanted: (content) => content === wanted });
      expect(run(live).get(wanted)).toEqual(run(steps).get(wanted));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('of frames that each replace a target only the last stays, and a submit in doubt replaces nothing', () => {
  const frame = () => ({ kind: 'work', reads: [], writes: [contents[0].whole] });
  const frames = [frame(), frame(), frame()];
  const submit = { ...frame(), kind: 'submit', works: [frame()] };
  const live = (trustsSubmits) => stepsBehind([...frames, submit], { isWanted: () => true, trustsSubmits });
  expect(live(false).map((step) => frames.indexOf(step))).toEqual([2, -1]);
  expect(live(true)).toEqual([submit]);
});

test.each([
  ['@group(0) @binding(2) var<storage, read_write> a: u32; @group(0) @binding(3) var<storage> b: u32;', [[2]]],
  ['@binding(1u) /* out */ @group(0)\nvar t: texture_storage_2d<r32float, write>;', [[1]]],
  ['// @group(0) @binding(0) var<storage, read_write> a: u32;\nfn f(p: ptr<storage, u32, read_write>) {}', []],
  ['@group(0) @binding(OUT) var<storage, read_write> a: u32;', undefined],
  ['alias T = texture_storage_2d<r32float, write>; @group(0) @binding(0) var t: T;', undefined],
])('the writable bindings of %j are %j', (source, bindings) => {
  expect(writableBindings(source)).toEqual(bindings);
});
