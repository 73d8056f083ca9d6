import * as THREE from 'three/webgpu';
import { run } from './page.js';

/** three.js only logs a loss. With `restarts`, the page makes a new renderer for the same canvas and scene. */
const knot =
  (restarts) =>
  async ({ parent, width, height }) => {
    const canvas = parent.appendChild(document.createElement('canvas'));
    const scene = Object.assign(new THREE.Scene(), { background: new THREE.Color('#1c2541') });
    const camera = new THREE.PerspectiveCamera(50, width / height);
    camera.position.z = 5;
    scene.add(new THREE.Mesh(new THREE.TorusKnotGeometry(1, 0.35), new THREE.MeshNormalMaterial()));

    async function start() {
      const renderer = await new THREE.WebGPURenderer({ canvas }).init();
      renderer.setSize(width, height);
      await renderer.setAnimationLoop(() => renderer.render(scene, camera));
      if (!restarts) return;
      renderer.onDeviceLost = () => {
        void renderer.setAnimationLoop(null);
        void start();
      };
    }
    await start();
  };

run({ plain: knot(false), restarts: knot(true) });
