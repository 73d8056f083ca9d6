import { ensureSyntaxTree } from '@codemirror/language';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compilerLineNumbers, parseCompilerLog } from '../../../extension/panel/shaders/compiler-log.ts';
import { createEditorState, markOf, withText } from '../../../extension/panel/shaders/editor-state.ts';

const stateOf = (source) => createEditorState(source, 'Source');

function coloured(source) {
  const tokens = [];
  ensureSyntaxTree(stateOf(source), source.length, 10_000).iterate({
    enter: ({ type, from, to }) => void (type.isTop || tokens.push(`${type.name} ${source.slice(from, to)}`)),
  });
  return tokens;
}

function marked(source, log) {
  const { from, to } = markOf(stateOf(source), parseCompilerLog(log)[0]);
  return `${source.slice(0, from)}[${source.slice(from, to)}]${source.slice(to)}`;
}

test('GLSL is coloured by whole words, and its comments do not nest', () => {
  expect(coloured('uniform vec3 invec3 = gl_FragCoord.x * 1.5e3 + a2; /* fn a( /* */ int')).toEqual([
    'keyword uniform',
    'typeName vec3',
    'atom gl_FragCoord',
    'number 1.5e3',
    'comment /* fn a( /* */',
    'typeName int',
  ]);
});

test('WGSL is told from GLSL, and its comments nest', () => {
  expect(coloured('@fragment fn main() -> vec4f { /* /* */ let */ let float = 1u; }')).toEqual([
    'meta @fragment',
    'keyword fn',
    'typeName vec4f',
    'comment /* /* */ let */',
    'keyword let',
    'number 1u',
  ]);
});

test('lines are numbered as the compiler numbers them', () => {
  expect(compilerLineNumbers('a\n#line 40\nb /*\n#line 7\n*/ // /*\n#line 1\nc')).toEqual([1, 2, 40, 41, 42, 43, 1]);
});

test('a log gives each message its line, and loses none that has no line', () => {
  expect(parseCompilerLog("WARNING: 0:2: 'x' : odd\nERROR: 0:11: 'y' : undeclared\nVaryings differ\n\0")).toEqual([
    { severity: 'warning', line: 2, message: "'x' : odd" },
    { severity: 'error', line: 11, message: "'y' : undeclared" },
    { severity: 'error', message: 'Varyings differ' },
  ]);
  expect(parseCompilerLog(":2:11 error: unresolved value 'b'\n  let a = b;\n          ^\n")).toEqual([
    { severity: 'error', line: 2, column: 11, message: "unresolved value 'b'" },
  ]);
});

test('a mark is on the word that the compiler means, or else on its line', () => {
  expect(marked('a;\n#line 1\n  aa = a;', "ERROR: 0:1: 'a' : undeclared")).toBe('a;\n#line 1\n  aa = [a];');
  expect(marked('  a = 1;', "ERROR: 0:1: '=' : cannot convert")).toBe('  [a = 1;]');
  expect(marked('fn f() { bad; }', ':1:10 error: no')).toBe('fn f() { [bad]; }');
  expect(markOf(stateOf('a'), { line: 9, message: '' })).toBeUndefined();
});

test('replacing only what differs always gives the new text', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '\n'), maxLength: 8 });
  const replaced = (state, next) => state.update(withText(state, next)).newDoc.toString();
  fc.assert(
    fc.property(text, text, (old, next) => replaced(stateOf(old), next) === next),
    { seed: 1, numRuns: 200 },
  );
});
