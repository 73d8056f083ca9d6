import createRegl from 'regl';
import { posterImage } from './art.js';
import { run } from './page.js';

run({
  async instanced({ parent, width, height }) {
    const canvas = parent.appendChild(Object.assign(document.createElement('canvas'), { width, height }));
    const regl = createRegl({ canvas, extensions: ['ANGLE_instanced_arrays'] });
    const offsets = Array.from({ length: 12 }, (_, index) => [(index % 4) * 0.48 - 0.94, (index >> 2) * 0.64 - 0.94]);
    const drawTiles = regl({
      vert: `attribute vec2 corner, offset; varying vec2 uv;
        void main() { uv = corner; gl_Position = vec4(offset + corner * vec2(0.44, 0.6), 0, 1); }`,
      frag: `precision mediump float; uniform sampler2D tile; varying vec2 uv;
        void main() { gl_FragColor = vec4(texture2D(tile, uv).rgb, 1); }`,
      attributes: { corner: [0, 0, 1, 0, 0, 1, 1, 1], offset: { buffer: regl.buffer(offsets), divisor: 1 } },
      uniforms: { tile: regl.texture({ data: await posterImage('regl'), flipY: true, min: 'mipmap' }) },
      primitive: 'triangle strip',
      count: 4,
      instances: offsets.length,
    });
    regl.frame(() => {
      regl.clear({ color: [0.1, 0.2, 0.3, 1], depth: 1 });
      drawTiles();
    });
    return {};
  },
});
