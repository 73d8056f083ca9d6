import { start } from '../../site/scene.js';

const canvas = document.querySelector('canvas');
start(canvas, {});

function showFallback() {
  document.querySelector('#fallback').hidden = false;
}
canvas.addEventListener('webglcontextlost', () => showFallback());
canvas.addEventListener('webglcontextcreationerror', showFallback);

// What this throws is no finding, since it has no context.
const worker = new Worker(
  URL.createObjectURL(new Blob(["onmessage = () => { Promise.reject(new Error('From the worker')) }"])),
);
canvas.addEventListener('webglcontextlost', () => worker.postMessage('lost'));
