type Canvas = HTMLCanvasElement | OffscreenCanvas;

/** Calls `notice` after each call of a method, where this realm has it. */
function after<T>(className: string, method: string, notice: (self: T, firstArgument: unknown) => void): void {
  const prototype = Reflect.get(globalThis, className)?.prototype;
  if (!prototype?.[method]) return;
  prototype[method] = new Proxy(prototype[method], {
    apply(original, self, args) {
      const result = Reflect.apply(original, self, args);
      notice(self, args[0]);
      return result;
    },
  });
}

/** Learns which contexts draw, and which canvases show what was drawn elsewhere. It keeps none of them alive. */
export function watchUsage() {
  const drawn = new WeakMap<object, WebGLRenderingContext>();
  const screens = new WeakSet<Canvas>();
  const screenList: WeakRef<Canvas>[] = [];

  function addScreen(canvas: Canvas): void {
    if (!screens.has(canvas)) screenList.push(new WeakRef(canvas));
    screens.add(canvas);
  }

  for (const api of ['WebGLRenderingContext', 'WebGL2RenderingContext']) {
    for (const method of ['useProgram', 'clear', 'clearBufferfv', 'blitFramebuffer']) {
      after<WebGLRenderingContext>(api, method, (gl) => drawn.set(gl.canvas, gl));
    }
  }
  after<HTMLCanvasElement>('HTMLCanvasElement', 'transferControlToOffscreen', addScreen);
  after<ImageBitmapRenderingContext>('ImageBitmapRenderingContext', 'transferFromImageBitmap', ({ canvas }) =>
    addScreen(canvas),
  );
  after<CanvasRenderingContext2D>('CanvasRenderingContext2D', 'drawImage', ({ canvas }, source) => {
    if (drawn.has(source as object)) addScreen(canvas);
  });

  return {
    drawnContextOf: (canvas: Canvas) => drawn.get(canvas),
    screens: () => screenList.flatMap((screen) => screen.deref() ?? []),
  };
}
