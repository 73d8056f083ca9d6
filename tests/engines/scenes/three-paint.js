import * as THREE from 'three';
import { run } from './page.js';
import { scatter, steps } from './steps.js';

run({
  /** The painting exists only in a render target, which is never cleared. */
  brush({ parent, width, height }) {
    const renderer = new THREE.WebGLRenderer();
    renderer.setSize(width, height);
    renderer.autoClear = false;
    parent.append(renderer.domElement);

    const camera = new THREE.OrthographicCamera(0, width, height, 0, -1, 1);
    const painting = new THREE.WebGLRenderTarget(width, height);
    // Translucent, so that a dot painted twice shows as plainly as one that is missing.
    const ink = new THREE.MeshBasicMaterial({ transparent: true, opacity: 0.6, depthTest: false });
    const brush = new THREE.Mesh(new THREE.CircleGeometry(8, 24), ink);
    const easel = new THREE.Mesh(
      new THREE.PlaneGeometry(width, height).translate(width / 2, height / 2, 0),
      new THREE.MeshBasicMaterial({ map: painting.texture }),
    );

    function paintDot(step) {
      const [x, y] = scatter(step);
      brush.position.set(x * width, y * height, 0);
      ink.color.setHSL((step * 0.031) % 1, 0.9, 0.55);
      renderer.setRenderTarget(painting);
      renderer.render(brush, camera);
      renderer.setRenderTarget(null);
    }

    renderer.setAnimationLoop(() => {
      steps.take(paintDot);
      renderer.clear();
      renderer.render(easel, camera);
    });
    return { steps };
  },
});
