import * as THREE from 'three';
import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';

const canvas = document.querySelector('canvas');
const renderer = new THREE.WebGLRenderer({ canvas });
const camera = new THREE.PerspectiveCamera(40, canvas.width / canvas.height).translateZ(5.5);
const scene = new THREE.Scene();
scene.background = new THREE.Color('#46689b');
scene.add(
  new THREE.Mesh(
    new THREE.TorusKnotGeometry(1, 0.36, 120, 20),
    new THREE.MeshStandardMaterial({ name: 'gold', color: '#e8b04a', metalness: 1, roughness: 0.25 }),
  ),
);

function bakeEnvironment() {
  const generator = new THREE.PMREMGenerator(renderer);
  scene.environment = generator.fromScene(new RoomEnvironment(), 0, 0.1, 100, { size: 64 }).texture;
  generator.dispose();
}
bakeEnvironment();

if (location.search === '?fixed') canvas.addEventListener('webglcontextrestored', bakeEnvironment);

renderer.setAnimationLoop(() => renderer.render(scene, camera));
