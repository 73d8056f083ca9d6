import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseInfoLog, splitLines, tokenise } from '../../../extension/panel/shaders/glsl.ts';

const coloured = (source) =>
  splitLines(source).flatMap((line) => tokenise(line).flatMap(({ kind, text }) => (kind ? `${kind} ${text}` : [])));

test('colouring tells keywords, types and numbers from names that contain them', () => {
  expect(coloured('uniform vec3 invec3 = gl_FragCoord.x * 1.5e3 + a2;')).toEqual([
    'keyword uniform',
    'type vec3',
    'builtin gl_FragCoord',
    'number 1.5e3',
  ]);
});

test('a block comment runs over lines, but cannot start inside a line comment', () => {
  expect(coloured('/* a\nint */ int // /*\nint')).toEqual([
    'comment /* a',
    'comment int */',
    'type int',
    'comment // /*',
    'type int',
  ]);
});

test('colouring never changes the text', () => {
  const source = fc
    .array(fc.constantFrom('/', '*', '\n', ' ', '#', 'int', '1', '.', 'é'))
    .map((parts) => parts.join(''));
  const joined = (text) =>
    splitLines(text)
      .map((line) =>
        tokenise(line)
          .map((token) => token.text)
          .join(''),
      )
      .join('\n');
  fc.assert(
    fc.property(source, (text) => joined(text) === text),
    { seed: 1, numRuns: 500 },
  );
});

test('lines are numbered as the compiler numbers them', () => {
  expect(splitLines('a\r\n#line 40\rb\nc').map(({ number }) => number)).toEqual([1, 2, 40, 41]);
});

test('an info log gives each message its line, and loses none that has no line', () => {
  expect(parseInfoLog("WARNING: 0:2: 'x' : odd\nERROR: 0:11: 'y' : undeclared\nVaryings differ\n\0")).toEqual([
    { severity: 'warning', line: 2, message: "'x' : odd" },
    { severity: 'error', line: 11, message: "'y' : undeclared" },
    { severity: 'error', line: undefined, message: 'Varyings differ' },
  ]);
});
