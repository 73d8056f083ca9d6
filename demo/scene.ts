import { CLOUDS, PLANET, RINGS, type Sources } from './shaders.ts';

const GRAINS = 24_000;

function link(gl: WebGL2RenderingContext, { vertex, fragment }: Sources) {
  const program = gl.createProgram();
  for (const [stage, source] of [
    [gl.VERTEX_SHADER, vertex],
    [gl.FRAGMENT_SHADER, fragment],
  ] as const) {
    const shader = gl.createShader(stage) as WebGLShader;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  const [view, time, grainSize] = ['uView', 'uTime', 'uGrainSize'].map((name) => gl.getUniformLocation(program, name));
  return { program, view, time, grainSize };
}

/** Drawn once into a texture, so the clouds exist nowhere but on the GPU. */
function bakeClouds(gl: WebGL2RenderingContext): void {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, 1024, 512);
  const target = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, target);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  gl.viewport(0, 0, 1024, 512);
  gl.useProgram(link(gl, CLOUDS).program);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  gl.deleteFramebuffer(target);
}

function scatterRings(gl: WebGL2RenderingContext): void {
  const orbits = Array.from({ length: GRAINS }, () => {
    const radius = 1.35 + Math.random() * 0.95;
    const gaps = Math.abs(Math.sin(radius * 7.5)) * (0.75 + 0.25 * Math.sin(radius * 60));
    return [radius, Math.random() * 2 * Math.PI, gaps ** 1.5 * (0.3 + 0.6 * Math.random())];
  });
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(orbits.flat()), gl.STATIC_DRAW);
  gl.enableVertexAttribArray(0);
  gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
}

/** Sets everything up once, as most pages do, and returns the function that draws a frame. */
export function createScene(gl: WebGL2RenderingContext): (seconds: number) => void {
  bakeClouds(gl);
  scatterRings(gl);
  const passes = [
    { ...link(gl, PLANET), primitive: gl.TRIANGLES, count: 3 },
    { ...link(gl, RINGS), primitive: gl.POINTS, count: GRAINS },
  ];
  gl.enable(gl.BLEND);
  gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);

  return (seconds) => {
    const { width, height } = gl.canvas;
    const pixelsPerUnit = Math.min(width / 5.6, height / 3.1);
    gl.viewport(0, 0, width, height);
    for (const { program, view, time, grainSize, primitive, count } of passes) {
      gl.useProgram(program);
      gl.uniform2f(view, width / 2 / pixelsPerUnit, height / 2 / pixelsPerUnit);
      gl.uniform1f(time, seconds);
      gl.uniform1f(grainSize, Math.max(2, pixelsPerUnit / 65));
      gl.drawArrays(primitive, 0, count);
    }
  };
}
