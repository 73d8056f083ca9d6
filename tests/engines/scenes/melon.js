import { posterImage } from './art.js';

/** A sprite under a `ShaderEffect` whose `uTime` is set on every frame. */
export const effectScene =
  (me) =>
  async ({ parent, width, height }) => {
    await new Promise((resolve) => me.device.onReady(resolve));
    const app = new me.Application(width, height, {
      parent,
      renderer: me.video.WEBGL,
      backgroundColor: '#203040',
      consoleHeader: false,
      failIfMajorPerformanceCaveat: false,
    });
    const effect = new me.ShaderEffect(
      app.renderer,
      `uniform float uTime;
      vec4 apply(vec4 color, vec2 uv) { return vec4(color.rgb * (0.7 + 0.3 * sin(uv.y * 30.0 + uTime)), color.a); }`,
    );
    const sprite = new me.Sprite(width / 2, height / 2, { image: await posterImage('melon', 90) });
    sprite.shader = effect;
    sprite.update = () => {
      effect.setUniform('uTime', 1.5);
      return true;
    };
    app.world.addChild(sprite);
    return {};
  };
