import path from 'node:path';
import { build } from 'vite';
import { frames, layerScript, watchGpu } from '../support/gpu.ts';
import { BLANK, ROOT } from '../support/server.ts';

/**
 * `id` is "file/scene" under scenes/. `unprotected` is what the pixels say after one real crash:
 * `recovers`, `holes` (it draws again, wrongly), `dead` (it does not draw again) or `wrongNumbers`.
 * `npm test` runs the rows that have `quickCrashes`, with that many crashes.
 */
export const engineScenes = [
  { id: 'three/lit', title: 'three.js, lit', unprotected: 'recovers' },
  { id: 'three/shadows', title: 'three.js, shadows', unprotected: 'recovers' },
  { id: 'three/postProcessing', title: 'three.js, post-processing', unprotected: 'recovers' },
  { id: 'three/environmentMap', title: 'three.js, environment map', unprotected: 'holes' },
  { id: 'three/canvasTexture', title: 'three.js, canvas texture', unprotected: 'holes' },
  { id: 'three/onDemand', title: 'three.js, drawn on demand', unprotected: 'dead' },
  { id: 'three-paint/brush', title: 'three.js, paint program', unprotected: 'holes', quickCrashes: 1 },
  {
    id: 'three-gpgpu/particles',
    title: 'three.js, GPGPU particles and environment map',
    unprotected: 'holes',
  },
  { id: 'model-viewer/one', title: 'model-viewer, one', unprotected: 'recovers' },
  { id: 'model-viewer/two', title: 'model-viewer, two on a page', unprotected: 'dead' },
  { id: 'canvaskit/direct', title: 'CanvasKit, shown directly', unprotected: 'dead' },
  { id: 'canvaskit/bitmapRenderer', title: 'CanvasKit, through bitmaprenderer', unprotected: 'dead' },
  { id: 'luma/transformFeedback', title: 'luma.gl, transform feedback', unprotected: 'dead' },
  { id: 'p5/mosaic', title: 'p5.js, never cleared', unprotected: 'dead' },
  { id: 'openlayers/layers', title: 'OpenLayers, tiles and heat map', unprotected: 'dead' },
  { id: 'pixi/text', title: 'PixiJS, text', unprotected: 'recovers' },
  { id: 'pixi/renderTexture', title: 'PixiJS, render texture', unprotected: 'holes' },
  { id: 'babylon/shadows', title: 'Babylon.js', unprotected: 'recovers' },
  { id: 'maplibre/plain', title: 'MapLibre', unprotected: 'recovers' },
  { id: 'maplibre/customLayer', title: 'MapLibre, custom layer', unprotected: 'holes' },
  { id: 'regl/instanced', title: 'regl, textured and instanced', unprotected: 'holes' },
  {
    id: 'melon-19.5/effect',
    title: 'melonJS 19.5.0, ShaderEffect',
    unprotected: 'dead',
    throws: "Cannot read properties of null (reading 'uTime')",
  },
  { id: 'melon-19.9/effect', title: 'melonJS 19.9, ShaderEffect', unprotected: 'recovers' },
  { id: 'lightning/tiles', title: 'Lightning 3', unprotected: 'dead' },
  {
    id: 'xterm/terminal',
    title: 'xterm.js, WebGL addon',
    unprotected: 'recovers',
  },
  { id: 'tensorflow/weights', title: 'TensorFlow.js, WebGL backend', unprotected: 'wrongNumbers', quickCrashes: 1 },
];

const bundles = new Map();
const mapped = new Map();

async function bundle(file, sourcemap) {
  const { output } = await build({
    configFile: false,
    logLevel: 'error',
    build: {
      write: false,
      minify: false,
      sourcemap,
      modulePreload: false,
      rolldownOptions: {
        input: path.join(ROOT, `tests/engines/scenes/${file}.js`),
        output: { codeSplitting: false },
      },
    },
  });
  return output[0];
}

/** Gives the scene's script and source map. `bundleOf` then has it ready. */
export function mappedBundleOf(file) {
  if (!mapped.has(file)) mapped.set(file, bundle(file, 'hidden'));
  return mapped.get(file);
}

export function bundleOf(file) {
  if (!bundles.has(file))
    bundles.set(
      file,
      (mapped.get(file) ?? bundle(file, false)).then(({ code }) => code),
    );
  return bundles.get(file);
}

/** Serves the scene and gives its page's URL. `query` takes `width`, `height`, `loop`, `isolated`. */
export async function sceneUrl(server, id, query = {}) {
  const [file, scene] = id.split('/');
  server.add(`/scenes/${file}.js`, await bundleOf(file));
  const page = server.add(`/scenes/${file}.html`, `${BLANK}<script type="module" src="${file}.js"></script>`);
  return `${page}?${new URLSearchParams({ scene, ...query })}`;
}

/** Opens a scene in `#scene`, ready for `crashGpu`. `mode` is `protect`, `observe` or `none`. */
export async function openScene(page, server, id, { mode = 'none', beforeScene, ...query } = {}) {
  await watchGpu(page);
  if (mode !== 'none') await page.addInitScript(layerScript({ mode }));
  if (beforeScene) await page.addInitScript(beforeScene);
  await page.goto(await sceneUrl(server, id, query));
  await page.evaluate(() => sceneReady);
  await frames(page, 3);
}
