import { expect, test } from 'vitest';
import { Camera, expectedChange } from '../../../renderer-core/diagnosis/camera.ts';
import { world } from './support.ts';

const [WIDTH, HEIGHT] = [64, 48];

function dotAt(place) {
  const data = new Uint8ClampedArray(WIDTH * HEIGHT * 4).fill(255, place * 4, place * 4 + 16);
  return { width: WIDTH, height: HEIGHT, data };
}

test('a moving dot excuses little change, also where the last two frames came close together', () => {
  const { gpu, advance } = world();
  const camera = new Camera();
  const view = {
    canvas: { width: WIDTH, height: HEIGHT },
    streak: () => camera.frames,
    scene: () => 0,
    takeThumbnail: () => ({ isReady: () => true, read: () => dotAt(camera.frames * 4), discard() {} }),
  };
  const allowances = [];
  // A busy browser gives a late frame, and the next at once.
  for (let frame = 0; frame < 50; frame++) {
    advance(frame % 2 ? 2 : 100);
    camera.frameDrawn(gpu, view, false);
    if (frame > 4) allowances.push(expectedChange(camera));
  }
  expect(Math.max(...allowances)).toBe(0.15);
});
