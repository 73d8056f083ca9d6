import * as GL from './constants.ts';
import type { Driver } from './driver.ts';

/** Answers that hold for as long as the GPU stays the same. They are read beforehand, since a lost context gives none. */
export type FixedAnswers = Map<number, unknown>;

const PARAMETERS = [
  GL.VERSION,
  GL.SHADING_LANGUAGE_VERSION,
  GL.VENDOR,
  GL.RENDERER,
  GL.MAX_VIEWPORT_DIMS,
  GL.ALIASED_LINE_WIDTH_RANGE,
  GL.ALIASED_POINT_SIZE_RANGE,
];

/** A parameter's key is its own enum, which is always smaller than this. */
export const precisionKey = (stage: number, precision: number): number => stage * 2 ** 32 + precision;

export function readFixedAnswers(gl: Driver): FixedAnswers {
  const answers: FixedAnswers = new Map(PARAMETERS.map((pname) => [pname, gl.getParameter(pname)]));
  for (const stage of [GL.VERTEX_SHADER, GL.FRAGMENT_SHADER]) {
    for (let precision = GL.LOW_FLOAT; precision <= GL.HIGH_INT; precision++)
      answers.set(precisionKey(stage, precision), gl.getShaderPrecisionFormat(stage, precision));
  }
  return answers;
}
