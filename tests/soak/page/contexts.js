import { contextOn, draw, noise, target, texture, triangle } from './gl.js';

/** The browser evicts the context that was used longest ago, which is this one. */
const resident = contextOn(8);
const dropped = [];

function useOnce() {
  const gl = contextOn(8);
  document.body.append(gl.canvas);
  triangle(gl);
  gl.createProgram();
  draw(gl, target(gl, 8).framebuffer, texture(gl, 8, noise(8)));
  draw(gl, null);
  gl.canvas.remove();
  dropped.push(new WeakRef(gl));
}

globalThis.makeAndDrop = async (count) => {
  for (let left = count; left > 0; left--) await scheduler.postTask(useOnce);
  await new Promise(requestAnimationFrame);
};

globalThis.tally = () => ({
  made: dropped.length,
  retained: dropped.filter((reference) => reference.deref()).length,
  evicted: resident.isContextLost(),
});
