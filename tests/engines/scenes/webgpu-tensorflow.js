import '@tensorflow/tfjs-backend-webgpu';
import * as tf from '@tensorflow/tfjs-core';
import { run } from './page.js';

run({
  async weights() {
    if (!(await tf.setBackend('webgpu'))) throw new Error('The WebGPU backend did not start.');
    tf.env().set('WEBGPU_CPU_FORWARD', false);
    const ramp = tf.reshape(tf.range(0, 32 * 32), [32, 32]);
    // Computed on the GPU and never read, so they exist nowhere else.
    const weights = tf.matMul(tf.sin(ramp), tf.cos(ramp));
    return { compute: async () => [...(await tf.tidy(() => tf.sum(tf.matMul(weights, weights), 1)).data())] };
  },
});
