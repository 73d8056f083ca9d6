import { start } from './scene.js';

const options = Object.fromEntries(new URLSearchParams(location.search));
const canvas = document.querySelector('canvas');
canvas.id = options.id ?? canvas.id;
canvas.addEventListener('webglcontextlost', () => {
  document.querySelector('p').textContent = `Lost at ${performance.now()}`;
});

// Many pages test for WebGL like this, and never recover that context.
window.supportTest = document.createElement('canvas').getContext('webgl');

// Two more canvases with no id, of which only the first recovers.
for (const recovery of options.twins ? ['full', undefined] : []) {
  const twin = Object.assign(document.createElement('canvas'), { width: 60, height: 60 });
  start(document.body.appendChild(twin), { recovery });
}

if (options.worker) {
  const offscreen = canvas.transferControlToOffscreen();
  const message = { canvas: offscreen, options, nest: options.worker === 'nested' };
  new Worker('worker.js', { type: 'module' }).postMessage(message, [offscreen]);
} else if (!options.idle) {
  setTimeout(() => start(canvas, options), options.delay);
}
setTimeout(() => canvas.classList.add('ready'), options.delay);
