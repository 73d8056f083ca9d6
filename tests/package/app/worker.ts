import 'gpu-vitals/worker';

const gl = new OffscreenCanvas(8, 8).getContext('webgl');
gl?.linkProgram(gl.createProgram());
Object.assign(globalThis, { gl });
