import { runOutOfMemory } from './out-of-memory.ts';
import { createScene } from './scene.ts';

const canvas = document.getElementById('planet') as HTMLCanvasElement;
const button = document.getElementById('exhaust') as HTMLButtonElement;
const status = document.getElementById('status') as HTMLElement;

const gl = canvas.getContext('webgl2', { antialias: false, depth: false });
if (!gl) {
  status.textContent = 'This browser gives no WebGL 2 context.';
  throw new Error(status.textContent);
}
const draw = createScene(gl);

requestAnimationFrame(function frame(time) {
  const scale = Math.min(devicePixelRatio, 2);
  const [width, height] = [innerWidth, innerHeight].map((length) => Math.round(length * scale));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  draw(time / 1000);
  requestAnimationFrame(frame);
});

button.addEventListener('click', async () => {
  button.disabled = true;
  await runOutOfMemory(gl, (text) => {
    status.textContent = text;
  });
  button.disabled = false;
});
