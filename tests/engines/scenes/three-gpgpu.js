import * as THREE from 'three';
import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';
import { GPUComputationRenderer } from 'three/addons/misc/GPUComputationRenderer.js';
import { run } from './page.js';
import { scatter, steps } from './steps.js';

const SIDE = 24;

/** Particles swing about the origin. Nothing damps them, so a step that is lost or repeated shows for good. */
function simulate(renderer) {
  const simulation = new GPUComputationRenderer(SIDE, SIDE, renderer);
  const [places, speeds] = [simulation.createTexture(), simulation.createTexture()];
  for (let index = 0; index < SIDE * SIDE; index++) {
    const [x, y] = scatter(index).map((share) => share * 4 - 2);
    places.image.data.set([x, y, Math.sin(index), 1], index * 4);
    speeds.image.data.set([-y, x, Math.cos(index), 1], index * 4);
  }
  const read = `vec2 uv = gl_FragCoord.xy / resolution;
    vec3 speed = texture2D(speeds, uv).xyz;
    vec3 place = texture2D(places, uv).xyz + 0.04 * speed;`;
  const variables = [
    simulation.addVariable('places', `void main() { ${read} gl_FragColor = vec4(place, 1); }`, places),
    simulation.addVariable(
      'speeds',
      `void main() { ${read} gl_FragColor = vec4(speed - 0.04 * (1.0 + uv.x) * place, 1); }`,
      speeds,
    ),
  ];
  for (const variable of variables) simulation.setVariableDependencies(variable, variables);
  const error = simulation.init();
  if (error) throw new Error(error);
  return { step: () => simulation.compute(), places: () => simulation.getCurrentRenderTarget(variables[0]).texture };
}

function particles() {
  const texels = Array.from({ length: SIDE * SIDE }, (_, index) =>
    new THREE.Vector3(index % SIDE, Math.floor(index / SIDE), 0).addScalar(0.5).divideScalar(SIDE),
  );
  const material = new THREE.ShaderMaterial({
    uniforms: { places: { value: null } },
    vertexShader: `uniform sampler2D places; varying vec2 texel;
      void main() {
        texel = position.xy;
        gl_Position = projectionMatrix * modelViewMatrix * texture2D(places, texel);
        gl_PointSize = 5.0;
      }`,
    fragmentShader: 'varying vec2 texel; void main() { gl_FragColor = vec4(texel, 1, 1); }',
  });
  const points = new THREE.Points(new THREE.BufferGeometry().setFromPoints(texels), material);
  points.frustumCulled = false;
  return points;
}

run({
  particles({ parent, width, height }) {
    const renderer = new THREE.WebGLRenderer();
    renderer.setSize(width, height);
    parent.append(renderer.domElement);

    const camera = new THREE.PerspectiveCamera(45, width / height, 0.1, 50);
    camera.position.z = 7;
    const ball = new THREE.Mesh(
      new THREE.SphereGeometry(1.4, 32, 16),
      new THREE.MeshStandardMaterial({ color: 0xffcc66, metalness: 1, roughness: 0.2 }),
    );
    const swarm = particles();
    const scene = new THREE.Scene().add(ball, swarm);
    scene.background = new THREE.Color(0x182038);
    const generator = new THREE.PMREMGenerator(renderer);
    scene.environment = generator.fromScene(new RoomEnvironment(), 0, 0.1, 100, { size: 32 }).texture;
    generator.dispose();

    const simulation = simulate(renderer);
    renderer.setAnimationLoop(() => {
      steps.take(simulation.step);
      swarm.material.uniforms.places.value = simulation.places();
      renderer.render(scene, camera);
    });
    return { steps };
  },
});
