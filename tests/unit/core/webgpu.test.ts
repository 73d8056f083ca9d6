import { expect, test } from 'vitest';
import { takeReplaced } from '../../../renderer-core/webgpu/track/identity.ts';
import { shapeOf, textureBytes } from '../../../renderer-core/webgpu/track/sizes.ts';

test.each([
  [{ format: 'r8unorm', size: [8, 8] }, 64],
  [{ format: 'rg16float', size: { width: 8 } }, 32],
  [{ format: 'bgra8unorm-srgb', size: [8, 8], sampleCount: 4 }, 1024],
  [{ format: 'rgba32float', size: [2, 2, 6] }, 384],
  [{ format: 'rgb10a2unorm', size: [1, 1] }, 4],
  [{ format: 'rg11b10ufloat', size: [1, 1] }, 4],
  [{ format: 'depth16unorm', size: [1, 1] }, 2],
  [{ format: 'depth24plus-stencil8', size: [1, 1] }, 4],
  [{ format: 'r8unorm', size: [5, 3, 2], mipLevelCount: 3 }, (15 + 2 + 1) * 2],
  [{ format: 'r8unorm', size: [4, 4, 4], mipLevelCount: 3, dimension: '3d' }, 64 + 8 + 1],
  [{ format: 'bc1-rgba-unorm', size: [8, 8], mipLevelCount: 4 }, (4 + 1 + 1 + 1) * 8],
  [{ format: 'bc7-rgba-unorm', size: [4, 4] }, 16],
  [{ format: 'etc2-rgb8a1unorm', size: [4, 4] }, 8],
  [{ format: 'etc2-rgba8unorm', size: [4, 4] }, 16],
  [{ format: 'eac-rg11unorm', size: [4, 4] }, 16],
  [{ format: 'astc-12x10-unorm', size: [24, 10] }, 32],
])('a texture of %o takes %i bytes', (descriptor, bytes) => {
  expect(textureBytes(shapeOf(descriptor))).toBe(bytes);
});

const at = (line) => [{ line, column: 1 }];
const lost = (name, { line = 1, label = '', canvas, ago = 0 }) => ({
  name,
  raw: { label },
  stack: at(line),
  canvas,
  cycle: { lostAt: performance.now() - ago },
});

test.each([
  ['from the same place, however long ago', [lost('a', { line: 2 }), lost('b', { ago: 1e6 })], 'b'],
  ['with the same label', [lost('a', { label: 'other' }), lost('b', {})], 'b'],
  ['that had a canvas', [lost('a', { line: 2 }), lost('b', { line: 3, canvas: {} })], 'b'],
  ['that was lost first', [lost('a', {}), lost('b', {})], 'a'],
  ['from another place only if it was lost lately', [lost('a', { line: 2, ago: 16_000 })], undefined],
])('a new device replaces one %s', (_, awaited, name) => {
  expect(takeReplaced(awaited, { label: '' }, at(1))?.name).toBe(name);
  expect(awaited.map((device) => device.name)).not.toContain(name);
});
