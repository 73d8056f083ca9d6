import { start } from './scene.js';

// Chromium gives a nested worker no animation frames.
self.requestAnimationFrame = (callback) => setTimeout(() => callback(performance.now()), 30);

self.onmessage = ({ data: { canvas, options, nest } }) => {
  if (nest) new Worker('worker.js', { type: 'module' }).postMessage({ canvas, options }, [canvas]);
  else start(canvas, options);
};
