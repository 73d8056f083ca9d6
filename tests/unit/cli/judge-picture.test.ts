import { expect, test } from 'vitest';
import { baselineOf, judgePicture } from '../../../cli/check/judge-picture.ts';
import { worst } from '../../../cli/check/result.ts';

const SIZE = 100;
const [SKY, ROCK, BALL, BLACK] = [
  [40, 90, 200],
  [200, 120, 40],
  [250, 250, 250],
  [0, 0, 0],
];

function paint(colourAt) {
  const pixels = Array.from({ length: SIZE * SIZE }, (_, at) => [...colourAt(at % SIZE, Math.floor(at / SIZE)), 255]);
  return { width: SIZE, height: SIZE, data: Buffer.from(pixels.flat()) };
}

const ballAt = (left, ground = ROCK) =>
  paint((x, y) => (y > 60 ? ground : y < 8 && x >= left && x < left + 8 ? BALL : SKY));
const stripesAt = (shift, stripe = ROCK) => paint((x) => ((x + shift) % 20 < 10 ? stripe : SKY));
const fadeAt = (step) => paint(() => [step * 6, 100, 255 - step * 6]);
const film = (frameAt, times, ...rest) => times.map((time) => frameAt(time, ...rest));

test.each([
  ['a still picture that is back', film(ballAt, [0, 0]), film(ballAt, [0, 0]), 'recovered'],
  ['a still picture with under 1% changed', film(ballAt, [0, 0]), film(ballAt, [2, 2]), 'partly'],
  ['a picture gone blank', film(ballAt, [0, 9]), [paint(() => BLACK)], 'failed'],
  ['a still picture that has begun to move', film(ballAt, [0, 0]), film(ballAt, [10, 20, 30]), 'unknown'],
  ['a ball that has moved on', film(ballAt, [0, 2, 4]), film(ballAt, [70, 72]), 'recovered'],
  ['a ball that moves over missing ground', film(ballAt, [0, 2, 4]), film(ballAt, [70, 72], BLACK), 'unknown'],
  ['a ball that has stopped', film(ballAt, [0, 2, 4]), film(ballAt, [4, 4]), 'partly'],
  ['a ball that rests now and then', film(ballAt, [0, 0, 4]), film(ballAt, [8, 8]), 'recovered'],
  ['a scroll that changes every pixel', film(stripesAt, [0, 5, 10]), film(stripesAt, [19, 20]), 'recovered'],
  ['a scroll without its texture', film(stripesAt, [0, 5, 10]), film(stripesAt, [19, 20], BLACK), 'unknown'],
  ['a plain colour that keeps fading', film(fadeAt, [0, 4, 8]), film(fadeAt, [30, 34]), 'recovered'],
])('%s', (_, before, after, verdict) => {
  expect(judgePicture(baselineOf(before), after).verdict).toBe(verdict);
});

test('a blank picture that is still blank proves nothing', () => {
  const blank = paint(() => BLACK);
  expect(judgePicture(baselineOf([blank, blank]), [blank]).conclusive).toBe(false);
});

test("a lost canvas has failed, though Chromium's sad face keeps it from being one colour", () => {
  const sadFace = paint((x, y) => (x > 8 && x < 24 && y > 8 && y < 24 ? BLACK : BALL));
  expect(judgePicture(baselineOf(film(ballAt, [0, 0])), [sadFace], true).verdict).toBe('failed');
});

test('a failure outweighs a doubt, and no evidence is no pass', () => {
  expect(worst(['recovered', 'unknown', 'partly'].map((verdict) => ({ verdict }))).verdict).toBe('partly');
  expect(worst([]).verdict).toBe('unknown');
});
