import P5 from 'p5';
import { run } from './page.js';
import { scatter, steps } from './steps.js';

P5.disableFriendlyErrors = true;

run({
  /** As in many sketches, `draw` never clears: the picture builds up in the canvas itself. */
  mosaic: ({ parent, width, height }) =>
    new Promise((resolve) => {
      new P5((sketch) => {
        sketch.setup = () => {
          sketch.createCanvas(width, height, sketch.WEBGL);
          sketch.background(24, 32, 56);
          sketch.colorMode(sketch.HSB);
          sketch.noStroke();
        };
        sketch.draw = () => {
          steps.take((step) => {
            const [x, y] = scatter(step);
            sketch.fill((step * 11) % 360, 80, 100, 0.6);
            // On whole pixels: no page can read the samples under an antialiased edge, so none can be restored.
            sketch.square(Math.round((x - 0.5) * width), Math.round((y - 0.5) * height), 20);
          });
          resolve({ steps });
        };
      }, parent);
    }),
});
