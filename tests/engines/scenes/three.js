import * as THREE from 'three';
import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';
import { EffectComposer } from 'three/addons/postprocessing/EffectComposer.js';
import { OutputPass } from 'three/addons/postprocessing/OutputPass.js';
import { RenderPass } from 'three/addons/postprocessing/RenderPass.js';
import { UnrealBloomPass } from 'three/addons/postprocessing/UnrealBloomPass.js';
import { poster } from './art.js';
import { run } from './page.js';

/** A lit knot over a floor. `extend` adds to it, and may return another way to draw it. */
const knotScene =
  (extend, { onDemand = false } = {}) =>
  ({ parent, width, height, loop }) => {
    const renderer = new THREE.WebGLRenderer();
    renderer.setSize(width, height);
    parent.append(renderer.domElement);

    const camera = new THREE.PerspectiveCamera(45, width / height, 0.1, 50);
    camera.position.set(0, 1.6, 4.2);
    camera.lookAt(0, 0, 0);
    const knot = new THREE.Mesh(
      new THREE.TorusKnotGeometry(0.8, 0.3, 80, 12),
      new THREE.MeshStandardMaterial({ color: 0xff8844, roughness: 0.35 }),
    );
    const floor = new THREE.Mesh(new THREE.PlaneGeometry(7, 7), new THREE.MeshLambertMaterial({ color: 0x8899bb }));
    floor.rotateX(-Math.PI / 2).position.y = -1.4;
    const sun = new THREE.DirectionalLight(0xffffff, 2.5);
    sun.position.set(2, 5, 2);
    const scene = new THREE.Scene().add(knot, floor, sun, new THREE.AmbientLight(0xffffff, 0.4));
    scene.background = new THREE.Color(0x182038);

    const draw = extend({ renderer, scene, camera, knot, floor, sun }) ?? (() => renderer.render(scene, camera));
    draw();
    if (loop && !onDemand) renderer.setAnimationLoop(draw);
    return { draw };
  };

run({
  lit: knotScene(() => {}),
  onDemand: knotScene(() => {}, { onDemand: true }),

  shadows: knotScene(({ renderer, knot, floor, sun }) => {
    renderer.shadowMap.enabled = true;
    sun.castShadow = knot.castShadow = floor.receiveShadow = true;
  }),

  /** For the benchmark: many small objects of several materials. */
  crowd: knotScene(({ renderer, scene, knot, floor, sun }) => {
    renderer.shadowMap.enabled = sun.castShadow = floor.receiveShadow = true;
    scene.remove(knot);
    const kinds = [THREE.MeshStandardMaterial, THREE.MeshLambertMaterial, THREE.MeshBasicMaterial];
    const maps = [0, 120, 240].map((hue) => new THREE.CanvasTexture(poster('three', hue, 32)));
    for (let index = 0; index < 300; index++) {
      const material = new kinds[index % 3]({ color: index * 5581, map: maps[index % 4] ?? null });
      const mesh = new THREE.Mesh(new THREE.BoxGeometry(0.1, 0.1, 0.1), material);
      mesh.position.set((index % 20) / 10 - 1, Math.floor(index / 20) / 10 - 1, 0);
      mesh.castShadow = true;
      scene.add(mesh);
    }
  }),

  postProcessing: knotScene(({ renderer, scene, camera }) => {
    const composer = new EffectComposer(renderer);
    composer.addPass(new RenderPass(scene, camera));
    composer.addPass(new UnrealBloomPass(renderer.getSize(new THREE.Vector2()), 0.6, 0.3, 0.4));
    composer.addPass(new OutputPass());
    return () => composer.render();
  }),

  environmentMap: knotScene(({ renderer, scene, knot, floor }) => {
    const generator = new THREE.PMREMGenerator(renderer);
    scene.environment = generator.fromScene(new RoomEnvironment(), 0, 0.1, 100, { size: 64 }).texture;
    scene.background = scene.environment;
    generator.dispose();
    knot.material.metalness = 1;
    scene.remove(floor);
  }),

  canvasTexture: knotScene(({ floor, knot }) => {
    floor.material.map = new THREE.CanvasTexture(poster('three', 120, 512));
    knot.material.map = new THREE.CanvasTexture(poster('knot', 10, 512));
  }),
});
