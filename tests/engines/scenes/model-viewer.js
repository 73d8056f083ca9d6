// The build for a script tag, which brings its own three.js.
import { ModelViewerElement } from '@google/model-viewer/dist/model-viewer.min.js';
import { run } from './page.js';

// Otherwise it lowers its resolution when frames are slow, and no two pictures could be compared.
ModelViewerElement.minimumRenderScale = 1;

const [AROUND, ACROSS] = [32, 16];

/** The URL of a glTF file that holds a metal ring. */
function ringModel(colour) {
  const [positions, normals] = [[], []];
  for (let quad = 0; quad < AROUND * ACROSS; quad++) {
    for (const corner of [0, 1, 3, 0, 3, 2]) {
      const u = (((quad % AROUND) + (corner & 1)) / AROUND) * 2 * Math.PI;
      const v = ((Math.floor(quad / AROUND) + (corner >> 1)) / ACROSS) * 2 * Math.PI;
      const [x, y, z] = [Math.cos(u) * Math.cos(v), Math.sin(u) * Math.cos(v), Math.sin(v)];
      normals.push(x, y, z);
      positions.push(Math.cos(u) + x / 2, Math.sin(u) + y / 2, z / 2);
    }
  }
  const data = new Blob([new Float32Array([...positions, ...normals])]);
  const vectors = {
    bufferView: 0,
    componentType: WebGLRenderingContext.FLOAT,
    type: 'VEC3',
    count: normals.length / 3,
  };
  const gltf = {
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, NORMAL: 1 }, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: { baseColorFactor: colour, roughnessFactor: 0.3 } }],
    accessors: [
      { ...vectors, min: [-1.5, -1.5, -0.5], max: [1.5, 1.5, 0.5] },
      { ...vectors, byteOffset: data.size / 2 },
    ],
    bufferViews: [{ buffer: 0, byteLength: data.size, byteStride: 12 }],
    buffers: [{ uri: URL.createObjectURL(data), byteLength: data.size }],
  };
  return URL.createObjectURL(new Blob([JSON.stringify(gltf)], { type: 'model/gltf+json' }));
}

/** One element shows the WebGL canvas itself. Several share it, and each shows a copy in a 2D canvas. */
const viewersScene =
  (...colours) =>
  async ({ parent, width, height }) => {
    parent.innerHTML = colours
      .map(
        (colour) => `<model-viewer src="${ringModel(colour)}" camera-orbit="25deg 70deg 80%"
          style="float:left;width:${width / colours.length}px;height:${height}px">
          <div slot="progress-bar"></div>
        </model-viewer>`,
      )
      .join('');
    const viewers = [...parent.children];
    await Promise.all(viewers.map((viewer) => new Promise((resolve) => viewer.addEventListener('load', resolve))));
    return {
      draw() {
        for (const viewer of viewers) viewer.requestUpdate('exposure');
      },
    };
  };

const [GOLD, BLUE] = [
  [1, 0.7, 0.2, 1],
  [0.2, 0.5, 1, 1],
];

run({ one: viewersScene(GOLD), two: viewersScene(GOLD, BLUE) });
