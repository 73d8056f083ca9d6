import * as GL from '../gl/constants.ts';
import { deleteQuietly } from '../gl/link.ts';
import { programsOf } from '../shadow/programs.ts';
import { drawQuad, fragmentSource } from '../shadow/quad.ts';
import { queriesOf } from '../shadow/queries.ts';
import { backingOf } from '../shadow/resource.ts';
import { resetPipeline } from '../shadow/state.ts';
import { unitsOf } from '../shadow/textures.ts';
import { feedbacksOf } from '../shadow/transform-feedback.ts';
import { vertexArraysOf } from '../shadow/vertex-arrays.ts';
import type { Context } from '../track/context.ts';

/** A draw of ours would count towards an active query or capture. */
export const drawsAreCounted = (context: Context): boolean =>
  feedbacksOf(context).feedback.locked ||
  [...queriesOf(context).active].some(([target, query]) => query && target !== GL.TIME_ELAPSED_EXT);

/** Leaving a deleted or broken program cannot be undone. */
export function canDrawAside(context: Context): boolean {
  const program = programsOf(context).current;
  return (!program || (!!program.link?.linked && !program.deleted)) && !drawsAreCounted(context);
}

/** Leaves no attribute enabled or instanced, and returns how to undo that. */
function clearVertices(context: Context): () => void {
  const { gl } = context;
  // WebGL 1 has vertex arrays only if the page has asked for them.
  const vertexArray = gl.createVertexArray?.();
  if (vertexArray) {
    gl.bindVertexArray(vertexArray);
    return () => deleteQuietly(gl, 'deleteVertexArray', vertexArray);
  }
  const { vertices } = vertexArraysOf(context);
  vertices.attributes.forEach(({ divisor }, index) => {
    gl.disableVertexAttribArray(index);
    if (divisor) gl.vertexAttribDivisor(index, 0);
  });
  return () => vertices.restore(gl);
}

/** Under `borrow`: fills the viewport between the page's own calls. */
export function drawAside(context: Context, fragment: string, setUp: () => void): void {
  const { gl } = context;
  const restoreVertices = clearVertices(context);
  resetPipeline(context);
  setUp();
  drawQuad(gl, fragmentSource(context, fragment), unitsOf(context).active);
  gl.useProgram(backingOf(programsOf(context).current));
  restoreVertices();
}
