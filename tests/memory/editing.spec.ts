import { openScene } from '../engines/scenes.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { difference, frames } from '../support/test.ts';
import { expect, test } from './support.ts';

const HEAD = `#version 300 es
precision highp float; uniform float red; uniform Block { float green; }; in float blue; out vec4 colour;`;
const fragment = (colour, head = HEAD) => `${head}\nvoid main() { colour = vec4(vec3(${colour}) / 255., 1); }`;
const VERTEX = `#version 300 es
in float shade; in vec2 p; out float blue; void main() { blue = shade; gl_Position = vec4(p, 0, 1); }`;
const ORIGINAL = fragment('red, green, blue');

/** A program as engines leave it: shaders deleted, and every location and index cached. */
const prepare = (page) =>
  page.evaluate(
    async (sources) => {
      const gl = makeContext();
      const link = () => kit.link(gl, ...sources);
      const program = link();
      const red = gl.getUniformLocation(program, 'red');
      gl.uniform1f(red, 10);
      gl.uniformBlockBinding(program, 0, 2);
      gl.bindBufferBase(gl.UNIFORM_BUFFER, 2, gl.createBuffer());
      gl.bufferData(gl.UNIFORM_BUFFER, new Float32Array([20, 0, 0, 0]), gl.STATIC_DRAW);
      gl.vertexAttrib1f(gl.getAttribLocation(program, 'shade'), 30);
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, kit.TRIANGLE, gl.STATIC_DRAW);
      gl.vertexAttribPointer(gl.getAttribLocation(program, 'p'), 2, gl.FLOAT, false, 0, 0);
      gl.enableVertexAttribArray(gl.getAttribLocation(program, 'p'));
      const { contextId, programId } = await kit.skipUntil(() => kit.eventsOf('program')[0]);
      Object.assign(globalThis, {
        gl,
        link,
        program,
        red,
        edit: (edited) => vitals.editProgram(contextId, programId, edited),
        draw() {
          gl.drawArrays(gl.TRIANGLES, 0, 3);
          return [...kit.read(gl, 8).slice(0, 3), ...kit.errorsOf(gl)];
        },
      });
    },
    [VERTEX, ORIGINAL],
  );

const apply = (page, sources) => page.evaluate((sources) => [edit(sources), draw()], sources);
const OK = { ok: true };

test('an edit keeps uniforms, blocks and attributes, survives a crash, and reverts', async ({
  page,
  start,
  crashGpu,
}) => {
  await start();
  await prepare(page);
  const swapped = fragment('blue, red, green');
  const vertex = VERTEX.replace('in float shade; in vec2 p;', 'in vec2 p; in float shade;');
  expect(await apply(page, { fragment: swapped })).toEqual([OK, [30, 10, 20]]);
  expect(await apply(page, { vertex })).toEqual([OK, [30, 10, 20]]);
  await crashGpu();
  expect(await page.evaluate(() => [gl.uniform1f(red, 11), draw()][1])).toEqual([30, 11, 20]);
  expect(
    await page.evaluate(() => [
      gl.getParameter(gl.CURRENT_PROGRAM) === program,
      gl.getShaderSource(gl.getAttachedShaders(program)[1]),
    ]),
  ).toEqual([true, ORIGINAL]);
  expect(await apply(page, null)).toEqual([OK, [11, 20, 30]]);
  const events = await page.evaluate(() => kit.eventsOf('program'));
  expect(events.map(({ edited, linkCount, shaders }) => [edited, linkCount, shaders[1].source])).toEqual([
    [false, 1, ORIGINAL],
    [true, 1, swapped],
    [true, 1, swapped],
    [false, 1, ORIGINAL],
  ]);
});

test('a bad edit returns its error and changes nothing', async ({ page, start }) => {
  await start();
  await prepare(page);
  for (const [sources, refusal] of [
    [{ fragment: fragment('nonsense') }, { stage: 'fragment', log: expect.stringMatching(/0:3.*nonsense/) }],
    [{ vertex: '' }, { stage: 'vertex' }],
    [{ vertex: VERTEX.replaceAll('blue', 'other') }, { log: expect.stringContaining('blue') }],
    [
      { fragment: fragment('red', HEAD.replace('float red', 'vec3 red')) },
      { log: expect.stringContaining('red as float') },
    ],
    [
      { vertex: VERTEX.replace('in vec2', 'layout(location = 7) in vec2') },
      { log: expect.stringContaining('attribute') },
    ],
  ]) {
    expect(await apply(page, sources)).toMatchObject([{ ok: false, ...refusal }, [10, 20, 30]]);
  }
  expect(await page.evaluate(() => [kit.eventsOf('program').length, vitals.editProgram('none', 1, null).ok])).toEqual([
    1,
    false,
  ]);
});

test('what an edit leaves out can still be set, and is there after the revert', async ({ page, start }) => {
  await start();
  await prepare(page);
  const flat = fragment('1, 2, 3', '#version 300 es\nprecision highp float; out vec4 colour;');
  expect(await apply(page, { fragment: flat })).toEqual([OK, [1, 2, 3]]);
  const seen = await page.evaluate(() => {
    gl.uniform1f(red, 77);
    gl.bindBufferBase(gl.UNIFORM_BUFFER, 3, gl.createBuffer());
    gl.bufferData(gl.UNIFORM_BUFFER, new Float32Array([88, 0, 0, 0]), gl.STATIC_DRAW);
    gl.uniformBlockBinding(program, 0, 3);
    return [gl.getUniform(program, red), draw()];
  });
  expect(seen).toEqual([77, [1, 2, 3]]);
  expect(await apply(page, null)).toEqual([OK, [77, 88, 30]]);
});

test("an edit leaves the current program current, even a deleted one, and the page's own link ends it", async ({
  page,
  start,
}) => {
  await start();
  await prepare(page);
  const seen = await page.evaluate((source) => {
    const other = link();
    gl.uniformBlockBinding(other, 0, 2);
    gl.uniform1f(gl.getUniformLocation(other, 'red'), 5);
    gl.deleteProgram(other);
    edit({ fragment: source });
    const seen = [draw(), gl.getParameter(gl.CURRENT_PROGRAM) === other];
    gl.useProgram(program);
    seen.push(draw());
    gl.linkProgram(program);
    gl.uniformBlockBinding(program, 0, 2);
    return [...seen, draw()];
  }, fragment('blue, red, green'));
  expect(seen).toEqual([[5, 20, 30], true, [30, 10, 20], [0, 20, 30]]);
});

test('observe refuses to edit', async ({ page, start }) => {
  await start({ mode: 'observe' });
  await prepare(page);
  expect(await apply(page, { fragment: fragment('0') })).toMatchObject([{ ok: false }, [10, 20, 30]]);
});

for (const engine of ['three/shadows', 'pixi/text']) {
  test(
    `editing every program of ${engine} changes the picture, and reverting gives it back`,
    ONLY_IN_FULL,
    async ({ page, server, pageErrors }) => {
      await openScene(page, server, engine, { mode: 'protect' });
      const editAll = async (revert) => {
        const results = await page.evaluate((revert) => {
          const programs = new Map();
          for (const event of vitals.exportLog().events) {
            if (event.type === 'program') programs.set(event.programId, event);
            if (event.type === 'programDeleted') programs.delete(event.programId);
          }
          return [...programs.values()].map(({ contextId, programId, shaders }) => {
            const { source } = shaders.find(({ stage }) => stage === 'vertex');
            const vertex = `${source.replace(/void main\s*\(/, 'void original(')}\nvoid main() { original(); gl_Position.x *= .5; }`;
            return vitals.editProgram(contextId, programId, revert ? null : { vertex });
          });
        }, revert);
        expect(results).toEqual(Array(results.length || 1).fill(OK));
        await frames(page, 3);
        return page.locator('#scene').screenshot();
      };
      const before = await page.locator('#scene').screenshot();
      expect(difference(before, await editAll(false))).toBeGreaterThan(0.01);
      expect(difference(before, await editAll(true))).toBe(0);
      expect(pageErrors).toEqual([]);
    },
  );
}
