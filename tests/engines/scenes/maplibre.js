import { MapLibreMap, setWorkerUrl } from 'maplibre-gl';
import '../../kit/gl.js';
import { run } from './page.js';

setWorkerUrl('/tests/engines/node_modules/maplibre-gl/dist/maplibre-gl-worker.mjs');

const fields = Array.from({ length: 24 }, (_, index) => {
  const [x, y] = [(index % 6) * 20 - 60, Math.floor(index / 6) * 20 - 40];
  const ring = [0, 1, 2, 3, 4, 0].map((corner) => [
    x + 10 + 9 * Math.sin(corner * 1.26),
    y + 10 + 9 * Math.cos(corner * 1.26),
  ]);
  return {
    type: 'Feature',
    properties: { hue: `hsl(${index * 15},70%,55%)` },
    geometry: { type: 'Polygon', coordinates: [ring] },
  };
});

const style = {
  version: 8,
  sources: { fields: { type: 'geojson', data: { type: 'FeatureCollection', features: fields } } },
  layers: [
    { id: 'sea', type: 'background', paint: { 'background-color': '#a8d0e6' } },
    { id: 'land', type: 'fill', source: 'fields', paint: { 'fill-color': ['get', 'hue'] } },
    { id: 'border', type: 'line', source: 'fields', paint: { 'line-width': 2, 'line-dasharray': [2, 1] } },
  ],
};

/** As most custom layers are written: it makes its objects once, in `onAdd`. */
const triangleLayer = {
  id: 'triangle',
  type: 'custom',
  onAdd(_map, gl) {
    this.program = kit.link(
      gl,
      'uniform mat4 view; attribute vec2 at; void main() { gl_Position = view * vec4(at, 0, 1); }',
      'void main() { gl_FragColor = vec4(0.6, 0, 0.2, 0.7); }',
    );
    this.at = gl.getAttribLocation(this.program, 'at');
    this.corners = gl.createBuffer();
    gl.bindBuffer(gl.ARRAY_BUFFER, this.corners);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([0.38, 0.6, 0.62, 0.6, 0.5, 0.4]), gl.STATIC_DRAW);
  },
  render(gl, { defaultProjectionData }) {
    gl.useProgram(this.program);
    gl.uniformMatrix4fv(gl.getUniformLocation(this.program, 'view'), false, defaultProjectionData.mainMatrix);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.corners);
    gl.enableVertexAttribArray(this.at);
    gl.vertexAttribPointer(this.at, 2, gl.FLOAT, false, 0, 0);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  },
};

const mapScene =
  (...customLayers) =>
  async ({ parent }) => {
    const map = new MapLibreMap({ container: parent, style, zoom: 1.1, attributionControl: false, fadeDuration: 0 });
    await map.once('load');
    for (const layer of customLayers) map.addLayer(layer);
    map.triggerRepaint();
    await map.once('idle');
    return { draw: () => map.triggerRepaint() };
  };

run({ plain: mapScene(), customLayer: mapScene(triangleLayer) });
