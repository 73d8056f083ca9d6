import * as GL from '../gl/constants.ts';
import { deleteQuietly } from '../gl/link.ts';
import { programsOf } from '../shadow/programs.ts';
import { drawQuad, modernSource } from '../shadow/quad.ts';
import { queriesOf } from '../shadow/queries.ts';
import { backingOf } from '../shadow/resource.ts';
import { resetPipeline } from '../shadow/state.ts';
import { unitsOf } from '../shadow/textures.ts';
import { feedbacksOf } from '../shadow/transform-feedback.ts';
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

/** Fills the viewport between the page's own calls, in WebGL 2 and under `borrow`. */
export function drawAside(context: Context, fragment: string, setUp: () => void): void {
  const { gl } = context;
  const vertexArray = gl.createVertexArray();
  resetPipeline(context);
  gl.bindVertexArray(vertexArray);
  setUp();
  drawQuad(gl, modernSource(fragment), unitsOf(context).active);
  gl.useProgram(backingOf(programsOf(context).current));
  deleteQuietly(gl, 'deleteVertexArray', vertexArray);
}
