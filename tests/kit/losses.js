// Contexts that can be lost with no notice to the layer, and faults below it. Load it before the layer.
(() => {
  const APIS = { webgl: WebGLRenderingContext.prototype, webgl2: WebGL2RenderingContext.prototype };
  const [webgl, webgl2] = Object.values(APIS).map(({ getExtension, isContextLost }) => ({
    getExtension,
    isContextLost,
  }));
  const nativesOf = (gl) => (gl instanceof WebGL2RenderingContext ? webgl2 : webgl);
  const loserOf = (gl) => nativesOf(gl).getExtension.call(gl, 'WEBGL_lose_context');
  const { getContext } = HTMLCanvasElement.prototype;
  const { addEventListener } = EventTarget.prototype;

  /** The extension's own methods, from a context that the layer never sees. It patches them at its first context. */
  function sampleLoser() {
    const sample = loserOf(getContext.call(document.createElement('canvas'), 'webgl'));
    const { loseContext, restoreContext } = sample;
    if (!`${loseContext}`.includes('[native code]')) throw new Error('Make the first context with kit.context.');
    sample.loseContext();
    return { loseContext, restoreContext };
  }
  let nativeLoser;
  const losers = new WeakMap();

  /** Canvases that `lose` has lost, until their event comes. */
  const unheard = new WeakSet();
  const hearLosses = (target) =>
    addEventListener.call(target, 'webglcontextlost', (event) => unheard.delete(event.target), true);
  hearLosses(self);

  function context(api = 'webgl2', attributes = {}, canvas = kit.canvas()) {
    nativeLoser ??= sampleLoser();
    hearLosses(canvas);
    const gl = canvas.getContext(api, attributes);
    losers.set(gl, loserOf(gl));
    return gl;
  }

  Object.assign(kit, {
    context,

    /** A context with a quad and a program that paints `color`. */
    solid(api, color = [0, 1, 0, 1]) {
      const gl = context(api);
      kit.quad(gl);
      const program = kit.program(gl, kit.SOLID);
      const location = gl.getUniformLocation(program, 'color');
      gl.uniform4fv(location, color);
      return { gl, program, location };
    },

    /** The loss events that reach the page. Only with `recover` does the layer know that the page listens. */
    listen({ canvas }, { recover = false, cancel = recover } = {}) {
      const seen = [];
      const add = recover ? canvas.addEventListener : addEventListener;
      add.call(canvas, 'webglcontextlost', (event) => {
        seen.push('lost');
        if (cancel) event.preventDefault();
      });
      add.call(canvas, 'webglcontextrestored', () => seen.push('restored'));
      return seen;
    },

    lose(gl) {
      if (!nativesOf(gl).isContextLost.call(gl)) unheard.add(gl.canvas);
      nativeLoser.loseContext.call(losers.get(gl));
    },

    /** Resolves once the browser has dispatched the lost event. It refuses a restore until then. */
    async lossHeard(gl) {
      await kit.until(() => !unheard.has(gl.canvas));
      await kit.nextTask();
    },

    /** Asks for the restore, which comes in a later task. */
    async restore(gl) {
      await kit.lossHeard(gl);
      nativeLoser.restoreContext.call(losers.get(gl));
    },

    /** A loss that the layer has no notice of. Resolves once the layer has rebuilt. */
    async cycle(gl, duringOutage) {
      const restores = kit.eventsOf('contextRestored').length;
      kit.lose(gl);
      await duringOutage?.();
      await kit.restore(gl);
      await kit.until(() => kit.eventsOf('contextRestored').length > restores);
    },

    /** More draws in one frame than the layer can make again. */
    drawPastRedo(gl) {
      for (let count = 0; count < 1100; count++) kit.draw(gl);
    },

    /** A target whose content a loss took, bound to be drawn or copied to, with an intact one bound for reading. */
    async lostTarget() {
      const { gl } = kit.solid();
      const [source, lost] = [kit.target(gl), kit.target(gl)];
      kit.drawPastRedo(gl);
      await kit.cycle(gl);
      gl.bindFramebuffer(gl.READ_FRAMEBUFFER, source.framebuffer);
      gl.bindTexture(gl.TEXTURE_2D, lost.texture);
      return { gl, target: lost };
    },

    /** Replaces a native method on both APIs. Call before `install`. */
    fake(method, replacement) {
      for (const prototype of Object.values(APIS)) {
        const native = prototype[method];
        if (!native) continue;
        prototype[method] = function (...args) {
          return replacement((...given) => native.apply(this, given.length ? given : args), args, this);
        };
      }
    },
  });
})();
