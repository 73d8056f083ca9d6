// The GL set-up that fixtures share. It patches nothing and runs in workers and old browsers, so it can be loaded alone.
(() => {
  const VERTEX = 'void main(){v=p*.5+.5;gl_Position=vec4(p,0,1);}';
  const QUAD = new Float32Array([-1, -1, 1, -1, -1, 1, 1, 1]);

  const canvas = (width = 32, height = width) =>
    document.body.appendChild(Object.assign(document.createElement('canvas'), { width, height }));

  function shader(gl, type, source) {
    const made = gl.createShader(type);
    gl.shaderSource(made, source);
    gl.compileShader(made);
    return made;
  }

  /** A program in use, with its shaders deleted as engines leave them. With `checked`, a failed compile throws. */
  function link(gl, vertex, fragment, { beforeLink, checked } = {}) {
    const made = gl.createProgram();
    const shaders = [shader(gl, gl.VERTEX_SHADER, vertex), shader(gl, gl.FRAGMENT_SHADER, fragment)];
    for (const each of shaders) {
      if (checked && !gl.getShaderParameter(each, gl.COMPILE_STATUS)) throw new Error('The shader did not compile.');
      gl.attachShader(made, each);
    }
    beforeLink?.(made);
    gl.linkProgram(made);
    for (const each of shaders) gl.deleteShader(each);
    gl.useProgram(made);
    return made;
  }

  /** A fragment shader that starts with `#version` gets a WebGL 2 vertex shader. Both pass on `v`, from 0 to 1. */
  function program(gl, fragment, { vertex, beforeLink, checked } = {}) {
    const modern = fragment.startsWith('#version');
    const head = modern ? '#version 300 es\nin vec2 p;out vec2 v;' : 'attribute vec2 p;varying vec2 v;';
    return link(gl, vertex ?? head + VERTEX, modern ? fragment : `precision highp float;varying vec2 v;${fragment}`, {
      checked,
      beforeLink(made) {
        gl.bindAttribLocation(made, 0, 'p');
        beforeLink?.(made);
      },
    });
  }

  /** A bound buffer of two-component positions for attribute 0. */
  function vertices(gl, positions, usage = gl.STATIC_DRAW) {
    const buffer = gl.createBuffer();
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    gl.bufferData(gl.ARRAY_BUFFER, positions, usage);
    gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
    gl.enableVertexAttribArray(0);
    return buffer;
  }

  /** A bound texture with no image yet. */
  function texture(gl, target = gl.TEXTURE_2D) {
    const made = gl.createTexture();
    gl.bindTexture(target, made);
    gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(target, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    gl.texParameteri(target, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.texParameteri(target, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
    return made;
  }

  /** A bound RGBA texture, from an image of any kind, or from the bytes (or null) of a square. */
  function image(gl, source, side) {
    const made = texture(gl);
    const size = side ? [side, side, 0] : [];
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, ...size, gl.RGBA, gl.UNSIGNED_BYTE, source);
    return made;
  }

  /** A bound framebuffer over a new texture. */
  function target(gl, { side = 32, internal = gl.RGBA, type = gl.UNSIGNED_BYTE } = {}) {
    const made = texture(gl);
    gl.texImage2D(gl.TEXTURE_2D, 0, internal, side, side, 0, gl.RGBA, type, null);
    gl.bindTexture(gl.TEXTURE_2D, null);
    const framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, made, 0);
    return { texture: made, framebuffer };
  }

  const draw = (gl) => gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);

  /** One pixel of the bound framebuffer. */
  function read(gl, x = 0, y = x) {
    const pixel = new Uint8Array(4);
    gl.readPixels(x, y, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    return [...pixel];
  }

  self.kit = Object.assign(self.kit ?? {}, {
    SOLID: 'uniform vec4 color;void main(){gl_FragColor=color;}',
    GRADIENT: 'void main(){gl_FragColor=vec4(v,v.x*v.y,1);}',
    SHOW: 'uniform sampler2D t;void main(){gl_FragColor=texture2D(t,v);}',
    /** One triangle that covers the viewport. */
    TRIANGLE: new Float32Array([-1, -1, 3, -1, -1, 3]),
    modern: (body) => `#version 300 es\nprecision highp float;precision highp int;in vec2 v;out vec4 c;${body}`,
    noise: (length, seed = 1, kind = Uint8Array) => kind.from({ length }, (_, index) => ((index + seed) * 7919) % 251),
    canvas,
    draw,
    image,
    link,
    program,
    read,
    shader,
    target,
    texture,
    vertices,
    quad: (gl) => vertices(gl, QUAD),

    /** Draws with the current program and gives the first pixel. */
    pixel(gl) {
      draw(gl);
      return read(gl);
    },

    /** The canvas's pixels, in the task that drew them. Not `readPixels`, which the layer would take as a chance to save. */
    look({ canvas }) {
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d', { willReadFrequently: true });
      copy.drawImage(canvas, 0, 0);
      return [...copy.getImageData(0, 0, canvas.width, canvas.height).data];
    },

    errorsOf(gl) {
      const codes = [];
      for (let code = gl.getError(); code; code = gl.getError()) codes.push(code);
      return codes;
    },

    /** Calls `frame` on every animation frame until the result is called. */
    animate(frame) {
      let id;
      const loop = () => {
        frame();
        id = requestAnimationFrame(loop);
      };
      id = requestAnimationFrame(loop);
      return () => cancelAnimationFrame(id);
    },
  });
})();
