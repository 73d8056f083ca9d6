import type { Vitals } from '../injected/api.ts';

const MB = 2 ** 20;
const BUDGET_MB = 64;
const SIDE = 2048;
const UPLOADS = 6;

const pause = () => new Promise((resolve) => setTimeout(resolve, 300));

/** Uploads more than a simulated budget allows: no page can make a browser run out of GPU memory on demand. */
export async function runOutOfMemory(gl: WebGL2RenderingContext, say: (text: string) => void): Promise<void> {
  // The extension's layer. Calling `install()` for it would replace the mode chosen in the panel.
  const vitals: Vitals | undefined = Reflect.get(globalThis, Symbol.for('gpu-vitals'));
  if (!vitals) return say('Choose Observe or Protect in the panel first.');
  if (gl.isContextLost()) return say('The context is lost. Reload the page first.');

  const pixels = new Uint8Array(SIDE * SIDE * 4).fill(200);
  const textures: WebGLTexture[] = [];
  vitals.setFaults({ memoryBudget: { bytes: BUDGET_MB * MB, onExceeded: 'error' } });
  // Unit 0 holds the clouds.
  gl.activeTexture(gl.TEXTURE1);
  while (textures.length < UPLOADS) {
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, SIDE, SIDE, 0, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    textures.push(texture);
    say(`Uploading ${(textures.length * pixels.length) / MB} MB to a GPU with ${BUDGET_MB} MB...`);
    await pause();
  }
  vitals.setFaults({});
  for (const texture of textures) gl.deleteTexture(texture);
  say("Done. See the panel's Memory tab.");
}
