// Allocates through one function with three callers, and through an engine that the test serves.
const gl = document.querySelector('canvas').getContext('webgl2');
const kept = [];

function fill(texture, size) {
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, size, size);
  kept.push(texture);
}

const loadTile = () => fill(gl.createTexture(), 512);
const loadSky = () => fill(gl.createTexture(), 1024);
const pan = () => loadTile();
const zoom = () => loadTile();
const tilt = () => loadTile();
const drawFrame = () => fill(globalThis.render(gl), 256);

for (const step of [loadSky, pan, pan, pan, zoom, zoom, tilt, drawFrame]) step();
