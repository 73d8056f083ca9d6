import loadCanvasKit from 'canvaskit-wasm';
import { run } from './page.js';

const PACKAGES = '/tests/engines/node_modules';
const load = () => loadCanvasKit({ locateFile: (file) => `${PACKAGES}/canvaskit-wasm/bin/${file}` });

/** Gives a function that paints paths, a clip, a gradient and text. Skia caches glyphs and small paths in atlases. */
async function painter(kit) {
  const paintOf = (colour) => {
    const paint = new kit.Paint();
    paint.setAntiAlias(true);
    paint.setColor(kit.parseColorString(colour));
    return paint;
  };
  const [fill, line, ink] = ['#000000', '#ffd166', '#ffffff'].map(paintOf);
  fill.setShader(kit.Shader.MakeLinearGradient([0, 0], [400, 300], [kit.CYAN, kit.MAGENTA], null, kit.TileMode.Clamp));
  line.setStyle(kit.PaintStyle.Stroke);
  line.setStrokeWidth(6);
  const star = kit.Path.MakeFromSVGString('M110 20 L170 200 L15 88 L205 88 L50 200 Z');
  const wave = kit.Path.MakeFromSVGString('M20 230 C120 120 240 330 380 190');
  const leaf = kit.Path.MakeFromSVGString('M230 190 Q210 30 385 25 Q390 190 230 190 Z');
  const roboto = await fetch(`${PACKAGES}/@fontsource/roboto/files/roboto-latin-400-normal.woff2`);
  const font = new kit.Font(kit.Typeface.MakeTypefaceFromData(await roboto.arrayBuffer()), 30);

  return (canvas) => {
    canvas.clear(kit.parseColorString('#1c2541'));
    canvas.drawPath(star, fill);
    canvas.drawPath(wave, line);
    canvas.save();
    canvas.clipPath(leaf, kit.ClipOp.Intersect, true);
    canvas.drawPaint(fill);
    canvas.drawText('clipped text', 215, 120, ink, font);
    canvas.restore();
    canvas.drawText('CanvasKit, Skia', 20, 282, ink, font);
  };
}

const addCanvas = ({ parent, width, height }) =>
  parent.appendChild(Object.assign(document.createElement('canvas'), { width, height }));

run({
  async direct(options) {
    const kit = await load();
    const surface = kit.MakeWebGLCanvasSurface(addCanvas(options));
    const paint = await painter(kit);
    surface.requestAnimationFrame(function frame(canvas) {
      paint(canvas);
      surface.requestAnimationFrame(frame);
    });
    return {};
  },

  /** As Flutter does: a frame is drawn off screen when something has changed, and handed to the canvas on the page. */
  async bitmapRenderer(options) {
    const { width, height } = options;
    const kit = await load();
    const offscreen = new OffscreenCanvas(width, height);
    const context = kit.MakeWebGLContext(kit.GetWebGLContext(offscreen, { antialias: 0, majorVersion: 2 }));
    const surface = kit.MakeOnScreenGLSurface(context, width, height, kit.ColorSpace.SRGB, 0, 8);
    const presenter = addCanvas(options).getContext('bitmaprenderer');
    const paint = await painter(kit);
    const draw = () =>
      requestAnimationFrame(() => {
        paint(surface.getCanvas());
        surface.flush();
        presenter.transferFromImageBitmap(offscreen.transferToImageBitmap());
      });
    draw();
    return { draw };
  },
});
