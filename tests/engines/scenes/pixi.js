import { Application, Container, Graphics, RenderTexture, Sprite, Text, Texture } from 'pixi.js';
import { poster, posterImage } from './art.js';
import { run } from './page.js';

const stageScene =
  (fill) =>
  async ({ parent, width, height, loop, api }) => {
    const app = new Application();
    await app.init({ width, height, background: '#1c2541', preference: api, autoStart: loop });
    parent.append(app.canvas);
    await fill(app);
    app.render();
    return { draw: () => app.render() };
  };

run({
  text: stageScene(({ stage }) => {
    stage.addChild(new Graphics().roundRect(16, 16, 368, 268, 24).fill('#3a506b'));
    ['Context lost', 'and found', 'PixiJS 8'].forEach((text, line) => {
      const style = { fontFamily: 'sans-serif', fontSize: 52, fontWeight: 'bold', fill: '#6fffe9' };
      stage.addChild(new Text({ text, style, x: 32, y: 36 + line * 80 }));
    });
  }),

  renderTexture: stageScene(({ stage, renderer }) => {
    const baked = new Container();
    baked.addChild(new Sprite(Texture.from(poster('baked', 300))), new Graphics().circle(40, 40, 28).fill('#ffd166'));
    const target = RenderTexture.create({ width: 256, height: 256 });
    renderer.render({ container: baked, target });
    baked.destroy({ children: true });
    stage.addChild(
      new Graphics().rect(290, 22, 90, 256).fill('#5bc0be'),
      new Sprite({ texture: target, x: 20, y: 22 }),
    );
  }),

  /** For the benchmark: sprites between shapes too large to batch, with blend modes that break the batches too. */
  crowd: stageScene(({ stage }) => {
    const textures = [0, 120, 240].map((hue) => Texture.from(poster('P', hue, 32)));
    for (let index = 0; index < 300; index++) {
      const blendMode = index % 2 ? 'add' : 'normal';
      const shape = new Graphics({ x: index % 30 }).rect(0, 0, 2, 2).fill(index * 5581);
      shape.context.batchMode = 'no-batch';
      stage.addChild(new Sprite({ texture: textures[index % 3], y: index % 30, scale: 0.1, blendMode }), shape);
    }
  }),

  sprites: stageScene(async ({ stage, screen, renderer }) => {
    const texture = Texture.from(await posterImage('S', 40, 32));
    const sprites = Array.from({ length: 2000 }, (_, index) =>
      stage.addChild(new Sprite({ texture, x: (index * 97) % screen.width, y: (index * 61) % screen.height })),
    );
    // Every sprite moves and moves back, so the batch is uploaded anew on each frame as in a game.
    renderer.runners.prerender.add({
      prerender() {
        for (const sprite of sprites) {
          sprite.x += 1;
          sprite.x -= 1;
        }
      },
    });
  }),
});
