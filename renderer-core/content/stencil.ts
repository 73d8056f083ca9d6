import * as GL from '../gl/constants.ts';
import type { RenderbufferSurface } from '../resources/renderbuffers.ts';
import { Content } from './content.ts';
import { drawAside, scratchTarget } from './quad.ts';
import type { Batch } from './readback.ts';
import type { Shape } from './redo/shapes.ts';
import type { Surface } from './surface.ts';

/**
 * The stencil part of an image. It cannot be read, but a draw can show that it is all zeros, as it is between the
 * frames of a renderer that fills paths and never clears.
 */
export class StencilHalf extends Content {
  constructor(readonly surface: Surface) {
    super(surface.context, surface.owner);
  }

  override get isTestBuffer(): boolean {
    return true;
  }

  override get shape(): Shape | null {
    return this.surface.shape;
  }

  override get saveable(): boolean {
    const { layout } = this.surface.format;
    const hasStencil = layout === GL.DEPTH_STENCIL || layout === GL.STENCIL_INDEX8;
    return this.context.webgl2 && this.owner?.kind === 'renderbuffer' && hasStencil;
  }

  override save(batch: Batch): boolean {
    const { context, owner, surface } = this;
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
      batch.readPixels(surface, GL.RGBA, GL.UNSIGNED_BYTE, this, ({ buffer }) => !new Int32Array(buffer).some(Boolean));
      resolved.release();
    }
    marked.release();
    return isComplete;
  }
}
