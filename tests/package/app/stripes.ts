export function paint(): void {
  const gl = document.querySelector('canvas')?.getContext('webgl2');
  if (!gl) throw new Error('No WebGL 2.');

  gl.enable(gl.SCISSOR_TEST);
  for (let stripe = 0; stripe < 10; stripe++) {
    gl.scissor(stripe * 30, 0, 30, 150);
    gl.clearColor(stripe / 10, 0.5, 1 - stripe / 10, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
  }
}
