import { APIS, expect, GREEN, test } from './support.ts';

for (const api of APIS) {
  test(`${api}: a delete that the driver throws on does not throw, and the program is wholly gone`, async ({
    start,
  }) => {
    const page = await start({ mode: 'loaded' });
    const result = await page.evaluate(async (api) => {
      for (const method of ['deleteProgram', 'deleteShader']) {
        kit.fake(method, () => {
          throw new Error('driver');
        });
      }
      kit.install();
      const { gl, program: kept } = kit.solid(api);
      const doomed = kit.program(gl, kit.GRADIENT);
      const shaders = gl.getAttachedShaders(doomed);
      gl.useProgram(kept);
      gl.deleteProgram(doomed);
      gl.deleteProgram(doomed);
      const alive = () => [gl.isProgram(doomed), ...shaders.map((shader) => gl.isShader(shader))];
      const before = alive();
      await kit.cycle(gl);
      gl.deleteProgram(doomed);
      return { before, after: alive(), pixel: kit.pixel(gl), error: gl.getError() };
    }, api);
    expect(result).toEqual({ before: [false, false, false], after: [false, false, false], pixel: GREEN, error: 0 });
  });

  test(`${api}: deleting twice, during a loss or after one raises no error, and it stays deleted`, async ({
    start,
  }) => {
    const page = await start();
    const result = await page.evaluate(async (api) => {
      const { gl, program: kept } = kit.solid(api);
      const programs = [0, 1, 2].map(() => kit.program(gl, kit.GRADIENT));
      const shaders = [0, 1, 2].map(() => kit.shader(gl, gl.VERTEX_SHADER, 'void main(){}'));
      gl.useProgram(kept);
      const deleteUpTo = (last) => {
        for (const index of [0, 1, 2, 0, 1, 2].filter((index) => index <= last)) {
          gl.deleteProgram(programs[index]);
          gl.deleteShader(shaders[index]);
        }
      };
      const alive = () => [programs.map((each) => gl.isProgram(each)), shaders.map((each) => gl.isShader(each))];
      deleteUpTo(0);
      await kit.cycle(gl, () => deleteUpTo(1));
      const between = alive();
      deleteUpTo(2);
      await kit.cycle(gl);
      return { between, end: alive().flat(), error: gl.getError(), pixel: kit.pixel(gl) };
    }, api);
    expect(result.between).toEqual(Array(2).fill([false, false, true]));
    expect(result).toMatchObject({ end: Array(6).fill(false), error: 0, pixel: GREEN });
  });
}

test('30 deleted programs leave nothing behind', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const result = await page.evaluate(async () => {
    let made = 0;
    for (const method of ['createProgram', 'createShader']) kit.fake(method, (native) => ++made && native());
    kit.install();
    const gl = kit.context();
    for (let index = 0; index < 30; index++) {
      const program = kit.program(gl, kit.SOLID);
      gl.uniform4f(gl.getUniformLocation(program, 'color'), index, 0, 0, 1);
      gl.deleteProgram(program);
    }
    gl.useProgram(null);
    const before = made;
    await kit.cycle(gl);
    const { resources } = await kit.verdict();
    return { before, rebuilt: made - before, left: resources.map(({ kind }) => kind), error: gl.getError() };
  });
  expect(result).toEqual({ before: 90, rebuilt: 0, left: ['drawingBuffer'], error: 0 });
});

test('a deleted program that is still current keeps drawing, and goes when it is replaced', async ({ start }) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    const { gl, program } = kit.solid();
    gl.deleteProgram(program);
    await kit.cycle(gl);
    const during = [kit.pixel(gl), gl.getProgramParameter(program, gl.DELETE_STATUS)];
    gl.useProgram(null);
    return [...during, gl.isProgram(program), gl.getError()];
  });
  expect(result).toEqual([GREEN, true, false, 0]);
});

test('in observe a throwing delete reaches the page, as it does without the layer', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const deleting = page.evaluate(() => {
    kit.fake('deleteProgram', () => {
      throw new Error('driver');
    });
    kit.install({ mode: 'observe' });
    const { gl, program } = kit.solid();
    gl.deleteProgram(program);
  });
  await expect(deleting).rejects.toThrow('driver');
});
