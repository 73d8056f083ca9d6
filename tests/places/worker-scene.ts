import { GL_KIT } from '../support/kit.ts';

/** Script: draws a green texture on `canvas` on every frame, with no loss handling. */
export const DRAW_GREEN = `${GL_KIT}
  const gl = canvas.getContext('webgl2');
  const program = kit.link(
    gl,
    'void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 32.0; }',
    'uniform sampler2D map; uniform lowp float gain; void main() { gl_FragColor = gain * texture2D(map, vec2(0.5)); }',
  );
  gl.uniform1f(gl.getUniformLocation(program, 'gain'), 1);
  kit.image(gl, new Uint8Array([0, 255, 0, 255]), 1);
  (function frame() { gl.drawArrays(gl.POINTS, 0, 1); requestAnimationFrame(frame); })();`;

export const GREEN_PAGE = `<canvas id="canvas" width="32" height="32"></canvas><script>${DRAW_GREEN}</script>`;

const LOAD_LAYER = {
  module: "import '/dist/esm/worker.js';",
  classic: "importScripts('/dist/gpu-vitals.worker.iife.js');",
};

/** Serves a page whose canvas a worker draws, and returns its path. Both sides note every message they get. */
export function addWorkerScene(server, { type = 'module', layer = true, nested = false, first = '' } = {}) {
  server.add(
    '/render.js',
    `${layer ? LOAD_LAYER[type] : ''}
    ${first}
    const heard = [];
    onmessage = ({ data: { name, canvas } }) => {
      heard.push(name);
      if (name === 'report') postMessage(heard);
      if (name === 'close') close();
      if (canvas) {
        ${DRAW_GREEN}
        self.gl = gl;
        postMessage('started');
      }
    };`,
  );
  server.add(
    '/outer.js',
    `${LOAD_LAYER.module}
    const inner = new Worker('render.js', { type: 'module' });
    onmessage = ({ data }) => inner.postMessage(data, [data.canvas]);`,
  );
  server.add(
    '/worker.html',
    `<!doctype html><canvas id="scene" width="32" height="32"></canvas><script>
      var worker = new Worker('${nested ? 'outer' : 'render'}.js?v=1', { type: '${type}' });
      var heard = [];
      worker.onmessage = ({ data }) => heard.push(data);
      const canvas = scene.transferControlToOffscreen();
      worker.postMessage({ name: 'canvas', canvas }, [canvas]);
    </script>`,
  );
  return '/worker.html';
}

export const contextsOf = (page) => page.evaluate(() => vitals.contexts());

export const heard = (page) =>
  page.evaluate(async () => {
    worker.postMessage({ name: 'report' });
    while (!Array.isArray(heard.at(-1)))
      await new Promise((resolve) => worker.addEventListener('message', resolve, { once: true }));
    return { byWorker: heard.pop(), byPage: heard };
  });
