import { RendererMain } from '@lightningjs/renderer';
import { WebGlRenderer } from '@lightningjs/renderer/webgl';
import { Rounded } from '@lightningjs/renderer/webgl/shaders';
import { poster } from './art.js';
import { run } from './page.js';

run({
  async tiles({ parent, width, height }) {
    const renderer = new RendererMain(
      { appWidth: width, appHeight: height, clearColor: 0x101828ff, renderEngine: WebGlRenderer },
      parent,
    );
    renderer.stage.shManager.registerShaderType('Rounded', Rounded);
    const tiles = Array.from({ length: 6 }, (_, index) =>
      renderer.createNode({
        parent: renderer.root,
        x: 16 + (index % 3) * 128,
        y: 24 + Math.floor(index / 3) * 132,
        w: 112,
        h: 112,
        src: poster(`${index + 1}`, index * 60, 128).toDataURL(),
        shader: renderer.createShader('Rounded', { radius: 18 }),
      }),
    );
    await Promise.all(tiles.map((tile) => new Promise((resolve) => tile.once('loaded', resolve))));
    return { draw: () => renderer.stage.requestRender() };
  },
});
