import { luma } from '@luma.gl/core';
import { BufferTransform, Model } from '@luma.gl/engine';
import { webgl2Adapter } from '@luma.gl/webgl';
import { run } from './page.js';
import { scatter, steps } from './steps.js';

const COUNT = 500;

run({
  /** Transform feedback moves the particles from one buffer to the other, so only the GPU knows where they are. */
  async transformFeedback({ parent, width, height }) {
    const canvas = parent.appendChild(Object.assign(document.createElement('canvas'), { width, height }));
    const device = await luma.createDevice({
      type: 'webgl',
      adapters: [webgl2Adapter],
      createCanvasContext: { canvas, autoResize: false },
    });
    const start = Array.from({ length: COUNT }, (_, index) => [
      ...scatter(index),
      0.01 * Math.cos(index),
      0.01 * Math.sin(index),
    ]);
    const buffers = [0, 1].map(() => device.createBuffer({ data: new Float32Array(start.flat()) }));
    const points = {
      topology: 'point-list',
      vertexCount: COUNT,
      bufferLayout: [{ name: 'particle', format: 'float32x4' }],
    };
    const move = new BufferTransform(device, {
      ...points,
      vs: `#version 300 es
        in vec4 particle; out vec4 moved;
        void main() { moved = vec4(fract(particle.xy + particle.zw), particle.zw); }`,
      outputs: ['moved'],
    });
    const swarm = new Model(device, {
      ...points,
      vs: `#version 300 es
        in vec4 particle; out vec2 heading;
        void main() { heading = particle.zw; gl_Position = vec4(particle.xy * 2.0 - 1.0, 0, 1); gl_PointSize = 8.0; }`,
      fs: `#version 300 es
        precision highp float; in vec2 heading; out vec4 colour;
        void main() { colour = vec4(0.5 + heading * 50.0, 0.8, 1); }`,
    });

    function step() {
      move.run({ inputBuffers: { particle: buffers[0] }, outputBuffers: { moved: buffers[1] } });
      buffers.reverse();
    }

    requestAnimationFrame(function frame() {
      steps.take(step);
      swarm.setAttributes({ particle: buffers[0] });
      const pass = device.beginRenderPass({ clearColor: [0.1, 0.1, 0.2, 1] });
      swarm.draw(pass);
      pass.end();
      device.submit();
      requestAnimationFrame(frame);
    });
    return { steps };
  },
});
