import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';
import { Fn, float, instancedArray, instanceIndex, vec3 } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { run } from './page.js';
import { scatter, steps } from './steps.js';

const PARTICLES = 400;

/** three.js only logs a loss. With `restarts`, the page makes a new renderer for the same canvas and scene. */
const knot =
  ({ extend, restarts, onDemand, settings } = {}) =>
  async ({ parent, width, height }) => {
    const canvas = parent.appendChild(document.createElement('canvas'));
    const scene = Object.assign(new THREE.Scene(), { background: new THREE.Color('#1c2541') });
    const camera = new THREE.PerspectiveCamera(50, width / height);
    const mesh = new THREE.Mesh(new THREE.TorusKnotGeometry(1, 0.35), new THREE.MeshNormalMaterial());
    camera.position.z = 5;
    scene.add(mesh);

    async function start() {
      const renderer = await new THREE.WebGPURenderer({ canvas, ...settings }).init();
      renderer.setSize(width, height);
      const step = extend?.({ renderer, scene, mesh, camera });
      const draw = () => {
        if (step) steps.take(step);
        renderer.render(scene, camera);
      };
      await (onDemand ? draw() : renderer.setAnimationLoop(draw));
      if (restarts) {
        renderer.onDeviceLost = () => {
          void renderer.setAnimationLoop(null);
          void start();
        };
      }
      return { draw, steps: step && steps };
    }
    return start();
  };

function environmentMap({ renderer, scene, mesh }) {
  const generator = new THREE.PMREMGenerator(renderer);
  scene.environment = generator.fromScene(new RoomEnvironment(), 0, 0.1, 100, { size: 32 }).texture;
  scene.background = scene.environment;
  generator.dispose();
  mesh.material = new THREE.MeshStandardMaterial({ color: 0xffcc66, metalness: 1, roughness: 0.2 });
}

/** They swing about the origin. Nothing damps them, so a step that is lost or repeated shows for good. */
function particles({ renderer, scene, mesh }) {
  const starts = Array.from({ length: PARTICLES }, (_, index) => scatter(index).map((share) => share * 4 - 2));
  const places = instancedArray(new Float32Array(starts.flatMap(([x, y]) => [x, y, 0, 0])), 'vec4');
  const speeds = instancedArray(new Float32Array(starts.flatMap(([x, y]) => [-y, x, 1, 0])), 'vec4');
  const swing = Fn(() => {
    const [place, speed] = [places, speeds].map((array) => array.element(instanceIndex));
    place.addAssign(speed.mul(0.04));
    speed.subAssign(place.mul(float(instanceIndex).mul(0.0001).add(0.04)));
  })().compute(PARTICLES);
  const material = new THREE.SpriteNodeMaterial({
    positionNode: places.toAttribute().xyz,
    colorNode: vec3(speeds.toAttribute().xy.abs(), 1),
    scaleNode: float(0.12),
  });
  scene.add(Object.assign(new THREE.Sprite(material), { count: PARTICLES, frustumCulled: false }));
  mesh.scale.setScalar(0.5);
  return () => renderer.compute(swing);
}

/** Neither its samples nor its depth are ever cleared. */
function trail({ renderer, scene, mesh, camera }) {
  const target = new THREE.RenderTarget(256, 256, { samples: 4 });
  const brush = new THREE.Mesh(new THREE.SphereGeometry(0.3, 8, 6), new THREE.MeshNormalMaterial());
  mesh.geometry = new THREE.PlaneGeometry(6, 4.5);
  mesh.material = new THREE.MeshBasicMaterial({ map: target.texture });
  scene.background = null;
  return (step) => {
    const [x, y] = scatter(step);
    brush.position.set(x * 6 - 3, y * 4 - 2, Math.sin(step) * 0.2);
    renderer.autoClear = step === 0;
    renderer.setRenderTarget(target);
    renderer.render(brush, camera);
    renderer.setRenderTarget(null);
    renderer.autoClear = true;
  };
}

run({
  plain: knot(),
  restarts: knot({ restarts: true }),
  onDemand: knot({ onDemand: true, settings: { antialias: true } }),
  environmentMap: knot({ extend: environmentMap }),
  particles: knot({ extend: particles }),
  trail: knot({ extend: trail }),
});
