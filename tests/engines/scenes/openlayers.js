import Feature from 'ol/Feature.js';
import Point from 'ol/geom/Point.js';
import Heatmap from 'ol/layer/Heatmap.js';
import WebGLTile from 'ol/layer/WebGLTile.js';
import OpenLayersMap from 'ol/Map.js';
import DataTile from 'ol/source/DataTile.js';
import VectorSource from 'ol/source/Vector.js';
import View from 'ol/View.js';
import { run } from './page.js';

const TILE = 128;

const heights = (_zoom, column, row) =>
  Float32Array.from(
    { length: TILE * TILE },
    (_, index) => Math.sin((column * TILE + (index % TILE)) / 30) * Math.cos((row * TILE + index / TILE) / 22),
  );

run({
  /** Two contexts, one over the other: float tiles coloured by a shader, and a heat map whose buffers a worker fills. */
  async layers({ parent }) {
    const relief = new WebGLTile({
      source: new DataTile({ loader: heights, tileSize: TILE, bandCount: 1, transition: 0 }),
      style: { color: ['interpolate', ['linear'], ['band', 1], -1, '#1d4e89', 0, '#7dcfb6', 1, '#f79256'] },
    });
    const features = Array.from(
      { length: 40 },
      (_, index) => new Feature(new Point([Math.cos(index), Math.sin(index)].map((part) => part * index * 2.5e5))),
    );
    const heat = new Heatmap({ source: new VectorSource({ features }), radius: 12, blur: 18, weight: () => 0.8 });
    const view = new View({ center: [0, 0], zoom: 1 });
    const map = new OpenLayersMap({ target: parent, layers: [relief, heat], view, controls: [] });
    await new Promise((resolve) => map.once('rendercomplete', resolve));
    return { draw: () => map.render() };
  },
});
