import { candidatesOf, placesOf } from '../../renderer-core/log/finding-places.ts';
import { outcomeOf } from '../../renderer-core/log/outcome.ts';
import { isOwn } from '../../renderer-core/log/own-frame.ts';
import { reduce } from '../../renderer-core/log/reducer.ts';
import { cyclesOf, findingsOf } from '../../renderer-core/log/select.ts';
import { SourceMaps } from '../../renderer-core/log/source-maps.ts';
import { firstChange } from '../../renderer-core/log/wording/advice.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { addKit } from '../support/kit.ts';
import { expect, test } from '../support/test.ts';
import { engineScenes, mappedBundleOf, openScene } from './scenes.ts';

/** An environment map, an atlas or a render texture, made once. Only a loss shows whether it is made again. */
const BAKES = ['gpuOnlyContent'];
const failed = (line, ...after) => ({ verdict: 'failed', line, after });
const partly = (line, ...after) => ({ verdict: 'partly', line, after });
const baking = ({ after = [], ...rest }) => ({ ...rest, before: BAKES, after: [...after, ...BAKES] });

/**
 * What `observe` finds `before` a loss, and what stands `after` a simulated one. A scene that is not listed recovers
 * with no finding. `line` is part of the scene's own line that the first fix points to.
 */
const EXPECTED = {
  'three/environmentMap': baking(partly('generator.fromScene', 'partlyRebuilt')),
  'three/onDemand': failed('renderer.render', 'notRedrawn'),
  'three-paint/brush': partly('setRenderTarget(painting)', 'accumulatedContentLost'),
  'three-gpgpu/particles': baking(partly('generator.fromScene', 'partlyRebuilt', 'accumulatedContentLost')),
  'model-viewer/one': { before: BAKES },
  'model-viewer/two': { before: BAKES },
  'canvaskit/direct': baking(failed('MakeWebGLCanvasSurface', 'lossNotCancelled')),
  'canvaskit/bitmapRenderer': failed('GetWebGLContext', 'lossNotCancelled'),
  'luma/transformFeedback': failed('createDevice', 'lossNotCancelled'),
  'p5/mosaic': failed('createCanvas', 'lossNotCancelled'),
  'lightning/tiles': failed('new RendererMain', 'lossNotCancelled'),
  // These two cancel the event and leave the context empty. OpenLayers makes every call from its own animation frame.
  'openlayers/layers': failed('new OpenLayersMap', 'nothingRebuilt'),
  'tensorflow/weights': failed('setBackend', 'nothingRebuilt'),
  'pixi/renderTexture': baking(partly('renderer.render', 'sampledWhileEmpty')),
  // MapLibre drops a custom layer at a loss.
  'maplibre/customLayer': partly('kit.', 'pictureDiffers'),
  // regl throws if drawn with while lost, makes its textures again empty, and keeps its old extension objects.
  'regl/instanced': partly('drawTiles()', 'exceptionDuringCycle', 'sampledWhileEmpty', 'deadExtension'),
  'melon-19.5/effect': failed("setUniform('uTime'", 'exceptionDuringCycle', 'partlyRebuilt', 'staleObject'),
  // It disposes of its old renderer after the restore, with a GL error for each object.
  'xterm/terminal': { after: ['staleDelete'] },
};

const codesIn = (session) => [...new Set(findingsOf(session).map(({ latest }) => latest.code))];

/** The text of the line that a finding points to, if that is in the scene's own files. */
async function lineOf(finding, { code, map }) {
  const maps = new SourceMaps({
    findScript: async (url) => url,
    read: async (url) => (url.endsWith('.map') ? JSON.stringify(map) : `${code}\n//# sourceMappingURL=scene.js.map`),
  });
  const frames = candidatesOf(finding).flatMap(({ stack }) => stack);
  const originals = await maps.resolve(frames);
  const mapped = (frame) => originals[frames.indexOf(frame)];
  const own = placesOf(finding, mapped)[0]
    .stack.map(mapped)
    .find((frame) => isOwn(frame) && frame.url.includes('/scenes/'));
  const file = own && map.sources.findIndex((source) => own.url.endsWith(source.replace(/^(\.\.\/)+/, '')));
  return own && map.sourcesContent[file].split('\n')[own.line - 1];
}

test.describe.configure({ mode: 'parallel' });
test.use({ viewport: { width: 400, height: 300 } });

for (const { id, title } of engineScenes) {
  const { before = [], after = [], verdict = 'recovered', line } = EXPECTED[id] ?? {};
  test(`observe finds what is wrong with ${title}, and no more`, ONLY_IN_FULL, async ({ page, server }) => {
    const bundle = line && (await mappedBundleOf(id.split('/')[0]));
    const session = async () => reduce((await page.evaluate(() => vitals.exportLog())).events);
    await addKit(page);
    await openScene(page, server, id, { mode: 'observe' });
    await page.evaluate(async () => {
      scene.steps?.resume();
      // In steps, so that one slow frame does not use up the time.
      for (let step = 0; step < 50; step++) await kit.skip(50);
      await scene.compute?.();
    });
    expect.soft(codesIn(await session()), 'before a loss').toEqual(before);

    await page.evaluate(() => kit.switchGpu({ outageMs: 100 }).then(() => kit.skip(500)));
    const whole = await session();
    // The other contexts only ask about the GPU.
    const cycles = cyclesOf(whole).filter((cycle) => !['unknown', 'released'].includes(outcomeOf(cycle).status));
    expect.soft(cycles.map((cycle) => outcomeOf(cycle).status)).toEqual([verdict]);
    expect.soft(codesIn(whole), 'after a loss').toEqual(after);
    if (line) expect(await lineOf(firstChange(cycles[0]).finding, bundle)).toContain(line);
  });
}
