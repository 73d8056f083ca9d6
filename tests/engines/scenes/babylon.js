import { ArcRotateCamera } from '@babylonjs/core/Cameras/arcRotateCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { ShadowGenerator } from '@babylonjs/core/Lights/Shadows/shadowGenerator.js';
import '@babylonjs/core/Lights/Shadows/shadowGeneratorSceneComponent.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { Texture } from '@babylonjs/core/Materials/Textures/texture.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateBox } from '@babylonjs/core/Meshes/Builders/boxBuilder.js';
import { CreateGround } from '@babylonjs/core/Meshes/Builders/groundBuilder.js';
import { CreateTorusKnot } from '@babylonjs/core/Meshes/Builders/torusKnotBuilder.js';
import { Scene } from '@babylonjs/core/scene.js';
import { poster } from './art.js';
import { run } from './page.js';

run({
  async shadows({ parent, width, height, loop }) {
    const canvas = parent.appendChild(Object.assign(document.createElement('canvas'), { width, height }));
    const engine = new Engine(canvas, false);
    const scene = new Scene(engine);
    scene.activeCamera = new ArcRotateCamera('camera', -1.2, 1.1, 6, Vector3.Zero(), scene);
    new HemisphericLight('sky', Vector3.Up(), scene).intensity = 0.4;
    const sun = new DirectionalLight('sun', new Vector3(-0.4, -1, 0.4), scene);
    sun.position = new Vector3(3, 8, -3);

    const knot = CreateTorusKnot('knot', { radius: 0.8, tube: 0.25, radialSegments: 64, tubularSegments: 12 }, scene);
    knot.material = Object.assign(new StandardMaterial('paint', scene), { diffuseColor: new Color3(1, 0.5, 0.2) });
    const ground = Object.assign(CreateGround('ground', { width: 7, height: 7 }, scene), { receiveShadows: true });
    ground.position.y = -1.5;
    ground.material = new StandardMaterial('tiles', scene);
    ground.material.diffuseTexture = new Texture(poster('Babylon').toDataURL(), scene);
    new ShadowGenerator(256, sun).addShadowCaster(knot);

    await scene.whenReadyAsync(true);
    const draw = () => scene.render();
    draw();
    if (loop) engine.runRenderLoop(draw);
    return { draw };
  },

  /** For the benchmark: many small objects of several materials. */
  async crowd({ parent, width, height }) {
    const canvas = parent.appendChild(Object.assign(document.createElement('canvas'), { width, height }));
    const scene = new Scene(new Engine(canvas, false));
    scene.activeCamera = new ArcRotateCamera('camera', -1.2, 1.1, 6, Vector3.Zero(), scene);
    new HemisphericLight('sky', Vector3.Up(), scene);
    const textures = [0, 120, 240].map((hue) => new Texture(poster('Babylon', hue, 32).toDataURL(), scene));
    const materials = Array.from({ length: 40 }, (_, index) =>
      Object.assign(new StandardMaterial(`paint ${index}`, scene), { diffuseTexture: textures[index % 4] ?? null }),
    );
    for (let index = 0; index < 300; index++) {
      const box = Object.assign(CreateBox('box', { size: 0.1 }, scene), { material: materials[index % 40] });
      box.position.set((index % 20) / 10 - 1, Math.floor(index / 20) / 10 - 1, 0);
    }
    await scene.whenReadyAsync(true);
    return { draw: () => scene.render() };
  },
});
