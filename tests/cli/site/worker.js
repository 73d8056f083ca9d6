import { start } from './scene.js';

self.onmessage = ({ data: { canvas, options, nest } }) => {
  if (nest) new Worker('worker.js', { type: 'module' }).postMessage({ canvas, options }, [canvas]);
  else start(canvas, options);
};
