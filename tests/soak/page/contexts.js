import { contextOn, draw, noise, targetWithDepth, triangle } from './objects.js';

/** The browser evicts the context that was used longest ago, which is this one. */
const resident = contextOn(8);
const dropped = [];

function useOnce() {
  const gl = contextOn(8);
  document.body.append(gl.canvas);
  triangle(gl);
  gl.createProgram();
  draw(gl, targetWithDepth(gl, 8).framebuffer, kit.image(gl, noise(8), 8));
  draw(gl, null);
  gl.canvas.remove();
  dropped.push(new WeakRef(gl));
}

globalThis.makeAndDrop = async (count) => {
  for (let left = count; left > 0; left--) await scheduler.postTask(useOnce);
  await kit.frame();
};

globalThis.tally = () => ({
  made: dropped.length,
  retained: dropped.filter((reference) => reference.deref()).length,
  evicted: resident.isContextLost(),
});
