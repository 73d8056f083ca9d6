import { CALLS } from '../../renderer-core/webgl/calls/table.ts';
import { killGpuProcess, killGpuProcessAfter } from '../support/gpu.ts';
import { expect, fixture, GREEN, test } from './support.ts';

const logged = (page, text) => page.waitForEvent('console', (message) => message.text() === text);

test('no query passes on what a dead GPU process really answers', async ({ page, start, browser }) => {
  await page.addInitScript({ path: fixture('questions.js') });
  await start({ mode: 'loaded' });
  const waiting = logged(page, 'waiting');
  const recording = page.evaluate(() => {
    const [well, doomed] = [questions.scene(), questions.scene()];
    const askAll = (scene) => scene.list.map((_, index) => questions.ask(scene, index));
    globalThis.truth = askAll(well);
    doomed.gl.getParameter(doomed.gl.LINE_WIDTH);
    console.log('waiting');
    for (
      const end = performance.now() + 10_000;
      doomed.gl.getParameter(doomed.gl.LINE_WIDTH) && performance.now() < end;
    );
    globalThis.dead = askAll(doomed);
    globalThis.methods = [...new Set(well.list.map(([method]) => method))];
    return [methods, doomed.gl.isContextLost()];
  });
  await waiting;
  await killGpuProcess(browser);
  const [asked, lost] = await recording;
  expect(lost).toBe(false);
  const queries = Object.keys(CALLS).filter((name) => !CALLS[name].command && !CALLS[name].run && !name.includes(' '));
  expect(queries.filter((name) => !asked.includes(name)).sort()).toEqual([
    'drawingBufferStorage',
    'getSupportedProfiles',
    'getTranslatedShaderSource',
  ]);

  // One crash can be noticed only once, so each of its answers is played back to a context of its own.
  const { heard, expected } = await page.evaluate(async () => {
    await kit.until(() => new OffscreenCanvas(1, 1).getContext('webgl'));
    let dying;
    for (const method of methods) {
      kit.fake(method, (native, [pname], gl) => {
        if (gl !== dying?.gl) return native();
        if (method === 'getParameter' && pname === gl.LINE_WIDTH) return 0;
        return method === dying.method ? dying.answer : native();
      });
    }
    kit.install();
    const wrong = [...truth.keys()].filter((index) => truth[index].text !== dead[index].text);
    const heard = wrong.map((index) => {
      const scene = questions.scene();
      const { gl, list } = scene;
      const extension = gl.getExtension('WEBGL_lose_context');
      dying = { gl, method: list[index][0], answer: dead[index].answer };
      const { text } = questions.ask(scene, index);
      dying = undefined;
      kit.lose(gl);
      extension.loseContext();
      return text;
    });
    return { heard, expected: wrong.map((index) => truth[index].text) };
  });
  expect(expected.length).toBeGreaterThan(40);
  expect(heard).toEqual(expected);
});

test('what a dead GPU process says is not kept for later', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const result = await page.evaluate(async () => {
    const dying = new Set();
    const errors = new Set();
    let bornDead = false;
    kit.fake('getParameter', (native, _, gl) => {
      if (bornDead) dying.add(gl);
      bornDead = false;
      return dying.has(gl) ? 0 : native();
    });
    kit.fake('getQueryParameter', (native, [, pname], gl) =>
      dying.has(gl) ? pname === gl.QUERY_RESULT_AVAILABLE || 0 : native(),
    );
    kit.fake('bufferData', (native, _, gl) => (dying.has(gl) ? void errors.add(gl) : native()));
    kit.fake('getError', (native, _, gl) => (errors.delete(gl) ? gl.OUT_OF_MEMORY : native()));
    kit.fake('drawingBufferStorage', (native, _, gl) => (dying.has(gl) ? undefined : native()));
    kit.fake('createShader', (native, _, gl) => (dying.has(gl) ? null : native()));
    kit.install();
    const through = async (gl, work) => {
      dying.add(gl);
      const made = work();
      dying.delete(gl);
      await kit.cycle(gl);
      return made;
    };

    let { gl } = kit.solid();
    const query = gl.createQuery();
    gl.beginQuery(gl.ANY_SAMPLES_PASSED, query);
    kit.draw(gl);
    gl.endQuery(gl.ANY_SAMPLES_PASSED);
    const available = () => gl.getQueryParameter(query, gl.QUERY_RESULT_AVAILABLE);
    const early = await through(gl, available);
    await kit.until(available);
    const visible = gl.getQueryParameter(query, gl.QUERY_RESULT);

    ({ gl } = kit.solid());
    await through(gl, () => gl.bufferData(gl.ARRAY_BUFFER, 4096, gl.STATIC_DRAW));
    const buffer = [gl.getBufferParameter(gl.ARRAY_BUFFER, gl.BUFFER_SIZE), gl.getError()];

    ({ gl } = kit.solid());
    await through(gl, () => gl.drawingBufferStorage(gl.RGBA8, 8, 8));
    const width = gl.drawingBufferWidth;

    ({ gl } = kit.solid());
    const shader = gl.isShader(await through(gl, () => gl.createShader(gl.VERTEX_SHADER)));

    bornDead = true;
    ({ gl } = kit.solid());
    const limit = await through(gl, () => gl.getParameter(gl.MAX_TEXTURE_SIZE));
    return { early, visible, buffer, width, shader, limit: limit > 0, pixel: kit.pixel(gl) };
  });
  expect(result).toEqual({
    early: false,
    visible: 1,
    buffer: [4096, 0],
    width: 8,
    shader: true,
    limit: true,
    pixel: GREEN,
  });
});

test('the questions of a healthy frame cost no round trip of ours, and its occlusion queries share one', async ({
  start,
}) => {
  const page = await start({ mode: 'loaded' });
  const trips = await page.evaluate(async () => {
    let count = 0;
    kit.fake('getParameter', (native, [pname], gl) => {
      if (pname === gl.LINE_WIDTH) count++;
      return native();
    });
    kit.install();
    const { gl, program } = kit.solid();
    const queries = Array.from({ length: 20 }, () => {
      const query = gl.createQuery();
      gl.beginQuery(gl.ANY_SAMPLES_PASSED, query);
      gl.endQuery(gl.ANY_SAMPLES_PASSED);
      return query;
    });
    const sync = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
    await kit.until(() => gl.getSyncParameter(sync, gl.SYNC_STATUS) === gl.SIGNALED);
    await kit.frame();
    gl.depthMask(false);
    gl.disable(gl.DITHER);
    count = 0;
    const names = Object.keys(WebGL2RenderingContext.prototype).filter((name) =>
      /^(?!.*(FRAMEBUFFER_ATTACHMENT|VERTEX_ATTRIB|UNIFORM_BLOCK|MAX_)).*_BINDING|^(UN)?PACK_|^BLEND|^STENCIL_.*REF/.test(
        name,
      ),
    );
    for (const name of [...names, 'DEPTH_WRITEMASK', 'DITHER', 'COLOR_CLEAR_VALUE', 'VIEWPORT', 'VERSION'])
      gl.getParameter(gl[name]);
    gl.isEnabled(gl.SCISSOR_TEST);
    gl.getVertexAttrib(3, gl.VERTEX_ATTRIB_ARRAY_ENABLED);
    gl.getUniformLocation(program, 'unused');
    gl.getAttribLocation(program, 'unused');
    gl.getAttribLocation(program, 'p');
    gl.getProgramParameter(program, gl.LINK_STATUS);
    gl.getExtension('EXT_from_the_future');
    gl.checkFramebufferStatus(gl.FRAMEBUFFER);
    gl.clientWaitSync(sync, 0, 0);
    const error = gl.getError();
    const refusal = [gl.getParameter(0x7777), gl.getError() > 0];
    const state = count;
    const hidden = queries.filter(
      (query) =>
        gl.getQueryParameter(query, gl.QUERY_RESULT_AVAILABLE) && !gl.getQueryParameter(query, gl.QUERY_RESULT),
    );
    return { asked: names.length > 30, error, refusal, state, hidden: hidden.length, occlusion: count - state };
  });
  expect(trips).toEqual({ asked: true, error: 0, refusal: [null, true], state: 0, hidden: 20, occlusion: 1 });
});

test('a page that keeps checking its framebuffer and its links lives through two crashes in quick succession', async ({
  start,
  browser,
}) => {
  const page = await start();
  await page.evaluate(() => {
    const { gl, program } = kit.solid();
    Object.assign(globalThis, { gl, program, seen: kit.listen(gl), complaints: [] });
    const { framebuffer } = kit.target(gl);
    const check = () => {
      gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      // For long enough that the crash comes in mid-task.
      for (const end = performance.now() + 10; performance.now() < end; ) {
        const status = gl.checkFramebufferStatus(gl.FRAMEBUFFER);
        if (status !== gl.FRAMEBUFFER_COMPLETE) complaints.push(status);
      }
      gl.bindFramebuffer(gl.FRAMEBUFFER, null);
      const made = kit.program(gl, kit.SOLID);
      if (!gl.getProgramParameter(made, gl.LINK_STATUS)) complaints.push('link');
      gl.useProgram(program);
      gl.deleteProgram(made);
    };
    globalThis.timer = setInterval(check);
  });
  await killGpuProcess(browser);
  // The gap is the case itself: the second crash meets the stand-in as it is being made.
  await killGpuProcessAfter(browser, 400);
  const result = await page.evaluate(async () => {
    await kit.until(() => seen.length || (kit.eventsOf('verdict').length && vitals.contexts()[0].state === 'alive'));
    clearInterval(timer);
    return [complaints.slice(0, 3), seen, kit.eventsOf('handOver'), kit.pixel(gl)];
  });
  expect(result).toEqual([[], [], [], GREEN]);
});

test('a stand-in that is refused, or that dies, is tried again', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const result = await page.evaluate(async () => {
    const { getContext } = HTMLCanvasElement.prototype;
    const { getExtension } = WebGL2RenderingContext.prototype;
    const fates = [];
    HTMLCanvasElement.prototype.getContext = function (...args) {
      const fate = fates.shift();
      const gl = fate === 'refused' ? null : getContext.apply(this, args);
      if (fate === 'dies') getExtension.call(gl, 'WEBGL_lose_context').loseContext();
      return gl;
    };
    kit.install();
    const { gl } = kit.solid();
    fates.push('refused', 'dies', 'refused', 'refused', 'dies');
    let during;
    await kit.cycle(gl, () => {
      during = kit.pixel(gl);
    });
    return [fates, during, kit.eventsOf('handOver')];
  });
  expect(result).toEqual([[], GREEN, []]);
});

test('what the shadow knows is answered with no second context, unless the journal will change it', async ({
  start,
}) => {
  const page = await start({ mode: 'loaded' });
  const result = await page.evaluate(async () => {
    const COMPLETION = 0x91b1;
    const used = new Set();
    kit.fake('createProgram', (native, _, gl) => used.add(gl) && native());
    // Software rendering does not offer it.
    kit.fake('getExtension', (native, [name]) => (name === 'KHR_parallel_shader_compile' ? {} : native()));
    kit.fake('getProgramParameter', (native, [, pname]) => pname === COMPLETION || native());
    kit.install();
    const { gl, program } = kit.solid();
    gl.getExtension('KHR_parallel_shader_compile');
    const shader = kit.shader(gl, gl.VERTEX_SHADER, 'void main(){}');
    const ask = () =>
      JSON.stringify([
        [gl.LINK_STATUS, gl.DELETE_STATUS, COMPLETION].map((pname) => gl.getProgramParameter(program, pname)),
        [gl.COMPILE_STATUS, gl.SHADER_TYPE].map((pname) => gl.getShaderParameter(shader, pname)),
        [gl.getAttribLocation(program, 'p'), gl.getAttribLocation(program, 'unused'), gl.getShaderSource(shader)],
        [gl.VERSION, gl.MAX_VIEWPORT_DIMS, gl.MAX_TEXTURE_SIZE].map((pname) => gl.getParameter(pname)),
        gl.getShaderPrecisionFormat(gl.FRAGMENT_SHADER, gl.MEDIUM_FLOAT).precision,
        gl.getExtension('EXT_from_the_future'),
      ]);
    const before = ask();
    const result = {};
    let fresh;
    await kit.cycle(gl, () => {
      gl.useProgram(program);
      result.same = ask() === before;
      fresh = kit.program(gl, kit.SOLID);
      result.pending = gl.getProgramParameter(fresh, COMPLETION);
      while (!gl.getProgramParameter(fresh, COMPLETION));
      result.contexts = used.size;
      gl.shaderSource(shader, 'oops');
      gl.compileShader(shader);
      result.recompiled = gl.getShaderParameter(shader, gl.COMPILE_STATUS);
    });
    return { ...result, linked: gl.getProgramParameter(fresh, gl.LINK_STATUS) };
  });
  expect(result).toEqual({ same: true, pending: false, contexts: 1, recompiled: false, linked: true });
});
