import * as GL from '../gl/constants.ts';
import { scratchTarget } from '../shadow/quad.ts';
import type { RenderbufferSurface } from '../shadow/renderbuffers.ts';
import type { StencilHalf } from '../shadow/surface.ts';
import { type Batch, BYTES } from './batch.ts';
import { drawAside } from './draw-aside.ts';

/** It cannot be read, but a draw can show that it is all zeros. */
export function saveStencil(half: StencilHalf, batch: Batch): boolean {
  const { context, owner, surface } = half;
  const { gl } = context;
  const { width, height, samples, attachmentPoint } = surface as RenderbufferSurface;
  if (!owner || owner.deleted || !surface.bytes) return false;
  const marked = scratchTarget(context, width, height, samples);
  gl.framebufferRenderbuffer(GL.FRAMEBUFFER, attachmentPoint, GL.RENDERBUFFER, owner.backing);
  const isComplete = gl.checkFramebufferStatus(GL.FRAMEBUFFER) === GL.FRAMEBUFFER_COMPLETE;
  if (isComplete) {
    // Browsers differ on the number that stands for a mask that the page has never set.
    const mask = gl.getParameter(GL.STENCIL_VALUE_MASK);
    drawAside(context, 'out lowp vec4 c;void main(){c=vec4(1);}', () => {
      gl.enable(GL.STENCIL_TEST);
      gl.stencilFunc(GL.NOTEQUAL, 0, ~0);
      gl.stencilOp(GL.KEEP, GL.KEEP, GL.KEEP);
    });
    gl.disable(GL.STENCIL_TEST);
    gl.stencilFunc(GL.ALWAYS, 0, mask);
    const resolved = scratchTarget(context, width, height);
    gl.bindFramebuffer(GL.READ_FRAMEBUFFER, marked.framebuffer);
    gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, GL.COLOR_BUFFER_BIT, GL.NEAREST);
    gl.bindFramebuffer(GL.READ_FRAMEBUFFER, resolved.framebuffer);
    batch.readPixels(surface, BYTES, half, ({ buffer }) => !new Int32Array(buffer).some(Boolean));
    resolved.release();
  }
  marked.release();
  return isComplete;
}
