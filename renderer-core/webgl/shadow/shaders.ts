import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { compile } from '../gl/link.ts';
import { type CallTable, command, enumQuery, query } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { completionWhileWaiting, knownCompletion, noteCompletion } from './completion.ts';
import { upToDate } from './pending.ts';
import { Resource, withDeleteStatus } from './resource.ts';

export class ShaderObject extends Resource {
  type = 0;
  source = '';
  /** What it was last compiled from, which is what a link uses. */
  compiled: string | null = null;
  /** The page knows that its last compile is over. */
  completed = true;
  /** Undefined until the page has asked. */
  status: boolean | undefined;

  override create(gl: Driver): object | null {
    return gl.createShader(this.type);
  }

  override rebuild(gl: Driver): void {
    compile(gl, this.backing, this.compiled);
    if (this.source !== (this.compiled ?? '')) gl.shaderSource(this.backing, this.source);
  }

  override release(): void {
    this.source = '';
    this.compiled = null;
  }
}

function parameterWhileWaiting(context: Context, handle: unknown, pname: number): unknown {
  if (pname === GL.COMPLETION_STATUS_KHR) return completionWhileWaiting(context, handle);
  const shader = upToDate<ShaderObject>(context, handle);
  if (pname === GL.COMPILE_STATUS) return shader?.status;
  if (pname === GL.DELETE_STATUS) return shader?.deleted;
  if (pname === GL.SHADER_TYPE) return shader?.type;
}

export const shaderCalls: CallTable = {
  shaderSource: command('Os', (_, shader: ShaderObject, source: string) => {
    shader.source = source;
  }),
  compileShader: command('O', (_, shader: ShaderObject) => {
    shader.compiled = shader.source;
    shader.completed = false;
    shader.status = undefined;
  }),
  getShaderParameter: enumQuery('Ou', {
    answer: knownCompletion,
    whileWaiting: parameterWhileWaiting,
    result(context, result: boolean, shader: ShaderObject, pname: number): unknown {
      noteCompletion(shader, result, pname);
      if (pname === GL.COMPILE_STATUS) shader.status = result;
      return withDeleteStatus(context, result, shader, pname);
    },
  }),
  getShaderInfoLog: query('O'),
  getShaderSource: query('O', { whileWaiting: (context, handle) => upToDate<ShaderObject>(context, handle)?.source }),
  getTranslatedShaderSource: query('O'),
};
