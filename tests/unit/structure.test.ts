import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

/** A room may import only itself and those before it. docs/architecture.md has the picture. */
const ROOMS = [
  'log',
  'platform',
  'lifecycle',
  'diagnosis',
  'memory',
  'flat',
  'webgl/gl',
  'webgl/track',
  'webgl/shadow',
  'webgl/content',
  'webgl/recover',
  'webgl/calls',
  'webgl/diagnose',
  'webgl/faults',
  'webgpu/track',
  'webgpu/shadow',
  'webgpu/content',
  'webgpu/recover',
  'webgpu/calls',
  'webgpu/diagnose',
  'webgpu/faults',
  'shader',
];
const NEUTRAL = ROOMS.slice(0, ROOMS.indexOf('webgl/gl'));
const LARGEST_CIRCLE = 8;

const root = new URL('../../renderer-core/', import.meta.url);
const files = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
const sourceOf = (file) => readFileSync(new URL(file, root), 'utf8');
const roomOf = (file) => ROOMS.find((room) => file.startsWith(`${room}/`));

/** Type imports count too. */
const imports = new Map(
  files.map((file) => [
    file,
    [...sourceOf(file).matchAll(/(?:from|import) \(?'(\.[^']+)'/g)].map(([, path]) => posix.join(file, '..', path)),
  ]),
);

function reachedFrom(file) {
  const reached = new Set(imports.get(file));
  for (const next of reached) for (const further of imports.get(next) ?? []) reached.add(further);
  return reached;
}

test('every file is in a room, and imports only from that room and those before it', () => {
  expect(files.length).toBeGreaterThan(100);
  expect(files.filter((file) => !roomOf(file))).toEqual([]);
  const rank = (file) => ROOMS.indexOf(roomOf(file));
  const wrong = files.flatMap((file) =>
    imports
      .get(file)
      .filter((target) => rank(target) > rank(file) || rank(target) < 0)
      .map((target) => `${file} imports ${target}`),
  );
  expect(wrong).toEqual([]);
});

test('no circle of imports crosses a folder or has more than eight files', () => {
  const reach = new Map(files.map((file) => [file, reachedFrom(file)]));
  const circles = new Set(
    files.map((file) => files.filter((other) => reach.get(file).has(other) && reach.get(other).has(file)).join(' ')),
  );
  const isTangled = (members) => members.length > LARGEST_CIRCLE || new Set(members.map(posix.dirname)).size > 1;
  expect([...circles].filter((circle) => isTangled(circle.split(' ')))).toEqual([]);
});

test('the neutral rooms name no object of a graphics API', () => {
  const named = files.filter(
    (file) =>
      NEUTRAL.includes(roomOf(file)) &&
      /\bgl\.|\bGL\.|\bWebGL2?[A-Z]|\bGPU[A-Z][a-z]/.test(sourceOf(file).replace(/'.*'/g, '')),
  );
  expect(named).toEqual([]);
});

test('the rooms of WebGPU stand on nothing of WebGL', () => {
  const reached = files.filter((file) => file.startsWith('webgpu/')).flatMap((file) => [...reachedFrom(file)]);
  expect(reached.length).toBeGreaterThan(0);
  expect(reached.filter((file) => file.startsWith('webgl/'))).toEqual([]);
});

test('Shader stands on nothing of the layer', () => {
  const rooms = new Set([...reachedFrom('shader/shader-effect.ts')].map(roomOf));
  expect([...rooms].sort()).toEqual(['log', 'platform', 'shader', 'webgl/gl']);
});
