import { type CallTable, command, query } from '../calls/call.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { lifetimeCalls, withDeleteStatus } from './lifetime.ts';
import { compile } from './link.ts';
import { Resource } from './resource.ts';

export class ShaderObject extends Resource {
  type = 0;
  source = '';
  /** What it was last compiled from, which is what a link uses. */
  compiled: string | null = null;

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

export const shaderCalls: CallTable = {
  ...lifetimeCalls('shader', {
    make: (context, handle, type) => Object.assign(new ShaderObject(context, 'shader', handle), { type }),
    accepts: (type) => type === GL.VERTEX_SHADER || type === GL.FRAGMENT_SHADER,
  }),
  shaderSource: command('Os', (_, shader: ShaderObject, source: string) => {
    shader.source = source;
  }),
  compileShader: command('O', (_, shader: ShaderObject) => {
    shader.compiled = shader.source;
  }),
  getShaderParameter: query('Ou', {
    result: withDeleteStatus,
    doubtful: (_, result, _shader, pname) => !result && pname === GL.COMPILE_STATUS,
  }),
  getShaderInfoLog: query('O'),
  getShaderSource: query('O'),
  getTranslatedShaderSource: query('O'),
};
