import { APIS, expect, GREEN, RED, test } from './support.ts';

for (const api of APIS) {
  test(`${api}: 20 programs keep their own values through three cycles`, async ({ start }) => {
    const page = await start();
    const rounds = await page.evaluate(async (api) => {
      const gl = kit.context(api);
      kit.quad(gl);
      const programs = Array.from({ length: 20 }, (_, index) => {
        const program = kit.program(gl, kit.SOLID);
        gl.uniform4f(gl.getUniformLocation(program, 'color'), (index * 10) / 255, 0, 0, 1);
        return program;
      });
      const rounds = [];
      for (let round = 0; round < 3; round++) {
        await kit.switchGpu();
        rounds.push(programs.map((program) => gl.useProgram(program) ?? kit.pixel(gl)[0]));
      }
      return rounds;
    }, api);
    expect(rounds).toEqual(Array(3).fill(Array.from({ length: 20 }, (_, index) => index * 10)));
  });

  test(`${api}: old handles and locations work after a restore, with their properties`, async ({ start }) => {
    const page = await start();
    const result = await page.evaluate(async (api) => {
      const { gl, program, location } = kit.solid(api);
      program.mine = 7;
      await kit.cycle(gl);
      const replayed = kit.pixel(gl);
      gl.uniform4f(location, 1, 0, 0, 1);
      const current = gl.getParameter(gl.CURRENT_PROGRAM);
      return [replayed, kit.pixel(gl), current === program, current instanceof WebGLProgram, current.mine];
    }, api);
    expect(result).toEqual([GREEN, RED, true, true, 7]);
  });
}

test('two programs from the same source share no values', async ({ start }) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    const { gl, program: first, location } = kit.solid();
    const second = kit.program(gl, kit.SOLID);
    // Rejected: the location is the other program's.
    gl.uniform4f(location, 1, 0, 0, 1);
    await kit.cycle(gl);
    return [first, second].map((program) => [...gl.getUniform(program, gl.getUniformLocation(program, 'color'))]);
  });
  expect(result).toEqual([
    [0, 1, 0, 1],
    [0, 0, 0, 0],
  ]);
});

test('values are copied when set, whatever their type, offset or order', async ({ start }) => {
  const page = await start();
  const [before, after] = await page.evaluate(async () => {
    const gl = kit.context();
    const program = kit.program(
      gl,
      kit.modern(`uniform vec2 list[3];uniform mat2x3 m;uniform bvec2 b;uniform uint u;uniform sampler2D t;
        struct S{ivec2 i;};uniform S s[2];
        void main(){c=vec4(list[0]+list[1]+list[2]+vec2(b)+vec2(s[1].i),m[1].z,u)+texture(t,v);}`),
    );
    const at = (name) => gl.getUniformLocation(program, name);
    const values = new Float32Array([9, 1, 2, 3, 4, 5, 6]);
    gl.uniform2fv(at('list'), values, 1);
    gl.uniform2fv(at('list[2]'), [7, 8, 90, 91]);
    gl.uniformMatrix2x3fv(at('m'), true, values, 1, 6);
    gl.uniform2f(at('b'), 0.5, 0);
    gl.uniform1ui(at('u'), 4_000_000_000);
    gl.uniform1i(at('t'), 3);
    gl.uniform2i(at('s[1].i'), -1, 2.9);
    values.fill(0);
    const names = ['list[0]', 'list[1]', 'list[2]', 'm', 'b', 'u', 't', 's[1].i'];
    const read = () => names.map((name) => `${gl.getUniform(program, at(name))}`);
    const before = read();
    await kit.cycle(gl);
    return [before, read()];
  });
  expect(before).toEqual(['1,2', '3,4', '7,8', '1,3,5,2,4,6', 'true,false', '4000000000', '3', '-1,2']);
  expect(after).toEqual(before);
});

test('a program comes back as it was linked, and later changes stay pending', async ({ start }) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    const { gl, program } = kit.solid();
    const fragment = gl.getAttachedShaders(program).find((each) => gl.getShaderSource(each).includes('color'));
    gl.shaderSource(fragment, 'void main(){gl_FragColor=vec4(1,0,0,1);}');
    gl.compileShader(fragment);
    await kit.cycle(gl);
    const linked = kit.pixel(gl);
    gl.linkProgram(program);
    return [linked, kit.pixel(gl), gl.getError()];
  });
  expect(result).toEqual([GREEN, RED, 0]);
});

test('attributes stay where the page knows them on a driver that would number them differently', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const result = await page.evaluate(async () => {
    const { bindAttribLocation } = WebGL2RenderingContext.prototype;
    let otherDriver = false;
    kit.fake('createProgram', (native, _, gl) => {
      const program = native();
      if (otherDriver) bindAttribLocation.call(gl, program, 9, 'tint');
      return program;
    });
    kit.install();
    const gl = kit.context();
    kit.quad(gl);
    const vertex = 'attribute vec2 p,tint;varying vec2 v;void main(){v=tint;gl_Position=vec4(p,0,1);}';
    const program = kit.program(gl, 'void main(){gl_FragColor=vec4(v,0,1);}', { vertex });
    const location = gl.getAttribLocation(program, 'tint');
    gl.vertexAttrib2f(location, 0, 1);
    otherDriver = true;
    await kit.cycle(gl);
    const kept = [gl.getAttribLocation(program, 'tint') === location, kit.pixel(gl)];
    gl.linkProgram(program);
    gl.vertexAttrib2f(9, 1, 0);
    return [...kept, gl.getAttribLocation(program, 'tint'), kit.pixel(gl), gl.getError()];
  });
  expect(result).toEqual([true, GREEN, 9, RED, 0]);
});

test('a failed relink is not undone by a restore', async ({ start }) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    const { gl, program } = kit.solid();
    gl.detachShader(program, gl.getAttachedShaders(program)[0]);
    gl.linkProgram(program);
    await kit.cycle(gl);
    const { verdict } = await kit.verdict();
    return [gl.getProgramParameter(program, gl.LINK_STATUS), gl.getParameter(gl.CURRENT_PROGRAM) === program, verdict];
  });
  expect(result).toEqual([false, true, 'recovered']);
});
