import { ArcRotateCamera } from '@babylonjs/core/Cameras/arcRotateCamera.js';
import { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import '@babylonjs/core/Engines/WebGPU/Extensions/index.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { Texture } from '@babylonjs/core/Materials/Textures/texture.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateBox } from '@babylonjs/core/Meshes/Builders/boxBuilder.js';
import { Scene } from '@babylonjs/core/scene.js';
import { poster } from './art.js';
import { run } from './page.js';

run({
  async box({ parent, width, height }) {
    const canvas = parent.appendChild(Object.assign(document.createElement('canvas'), { width, height }));
    const engine = new WebGPUEngine(canvas, { antialias: false });
    await engine.initAsync();
    const scene = new Scene(engine);
    scene.activeCamera = new ArcRotateCamera('camera', -1.1, 1.1, 5, Vector3.Zero(), scene);
    new HemisphericLight('sky', new Vector3(0.3, 1, -0.6), scene);
    const box = CreateBox('box', { size: 2 }, scene);
    box.material = new StandardMaterial('paint', scene);
    box.material.diffuseTexture = new Texture(poster('Babylon').toDataURL(), scene);
    await scene.whenReadyAsync(true);
    engine.runRenderLoop(() => scene.render());
    return {};
  },
});
