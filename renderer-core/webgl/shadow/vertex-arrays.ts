import { shadowState } from '../../lifecycle/gpu.ts';
import { within } from '../../platform/values.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { arrayFor } from '../gl/pixel-types.ts';
import { type CallSpec, type CallTable, enumQuery, plain } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { type Buffer, boundBuffer, swapBuffer } from './buffers.ts';
import { backingOf, Resource, swapHold, toHandle } from './resource.ts';

class Attribute {
  buffer: Buffer | null = null;
  enabled = false;
  size = 4;
  type = GL.FLOAT;
  normalized = false;
  integer = false;
  stride = 0;
  offset = 0;
  divisor = 0;
}

/** What a vertex array holds. The default one has no object of its own. */
export class VertexState {
  indices: Buffer | null = null;
  readonly attributes: Attribute[] = [];

  /** Writes into the vertex array that is bound. */
  restore(gl: Driver): void {
    gl.bindBuffer(GL.ELEMENT_ARRAY_BUFFER, backingOf(this.indices));
    this.attributes.forEach(({ buffer, enabled, size, type, normalized, integer, stride, offset, divisor }, index) => {
      // A pointer keeps its offset when its buffer is deleted, and only a deletion can bring that about again.
      const placeholder = !buffer && offset ? gl.createBuffer() : null;
      gl.bindBuffer(GL.ARRAY_BUFFER, placeholder ?? backingOf(buffer));
      if (integer) gl.vertexAttribIPointer(index, size, type, stride, offset);
      else gl.vertexAttribPointer(index, size, type, normalized, stride, offset);
      if (placeholder) gl.deleteBuffer(placeholder);
      if (enabled) gl.enableVertexAttribArray(index);
      if (divisor) gl.vertexAttribDivisor(index, divisor);
    });
  }
}

export class VertexArray extends Resource {
  readonly state = new VertexState();
  /** At hand for the fast path. */
  readonly arrays = vertexArraysOf(this.context);

  override rebuild(gl: Driver): void {
    if (!this.everBound) return;
    gl.bindVertexArray(this.backing);
    this.state.restore(gl);
    gl.bindVertexArray(null);
  }

  override unbind(): void {
    const { context } = this;
    if (vertexArraysOf(context).bound === this) vertexArraysOf(context).bound = null;
  }

  override release(): void {
    const { state } = this;
    state.indices = swapHold(state.indices, null);
    for (const attribute of state.attributes.splice(0)) swapHold(attribute?.buffer, null);
  }
}

class VertexArrays {
  bound: VertexArray | null = null;
  readonly defaultVertices = new VertexState();

  get vertices(): VertexState {
    return this.bound?.state ?? this.defaultVertices;
  }
}

export const vertexArraysOf = shadowState((_: Context) => new VertexArrays());

function attributeAt(context: Context, index: number): Attribute | undefined {
  if (index >= context.limits.MAX_VERTEX_ATTRIBS) return;
  const { attributes } = vertexArraysOf(context).vertices;
  attributes[index] ??= new Attribute();
  return attributes[index];
}

/** The bytes that a pointer of this type must be aligned to; 0 if GL refuses the type. */
function alignmentOf({ webgl2 }: Context, type: number, size: number, integer: boolean): number {
  if (type === GL.FLOAT) return integer ? 0 : 4;
  if (within(type, GL.BYTE, webgl2 ? GL.UNSIGNED_INT : GL.UNSIGNED_SHORT)) return arrayFor(type).BYTES_PER_ELEMENT;
  if (integer) return 0;
  if (webgl2 && type === GL.HALF_FLOAT) return 2;
  return webgl2 && size === 4 && (type === GL.INT_2_10_10_10_REV || type === GL.UNSIGNED_INT_2_10_10_10_REV) ? 4 : 0;
}

function setPointer(
  context: Context,
  index: number,
  size: number,
  type: number,
  normalized: boolean,
  stride: number,
  offset: number,
  integer = false,
): void {
  const buffer = boundBuffer(context, GL.ARRAY_BUFFER);
  const alignment = alignmentOf(context, type, size, integer);
  if (!alignment || !within(size, 1, 4) || !within(stride, 0, 255) || !within(offset, 0, 2 ** 31 - 1)) return;
  if ((stride | offset) & (alignment - 1) || (!buffer && offset)) return;
  const attribute = attributeAt(context, index);
  if (!attribute) return;
  attribute.buffer = swapBuffer(attribute.buffer, buffer);
  attribute.size = size;
  attribute.type = type;
  attribute.normalized = normalized;
  attribute.integer = integer;
  attribute.stride = stride;
  attribute.offset = offset;
}

const ATTRIBUTE: Partial<CallSpec> = { role: 'attribute', unobserved: true };

const enabler = (enabled: boolean): CallSpec =>
  plain(
    'u',
    (context, index: number) => {
      const attribute = attributeAt(context, index);
      if (attribute) attribute.enabled = enabled;
    },
    ATTRIBUTE,
  );

export const vertexArrayCalls: CallTable = {
  bindVertexArray: plain(
    'O',
    (context, vertexArray: VertexArray | null) => {
      if (vertexArray) {
        vertexArray.everBound = true;
        vertexArray.quickOn = vertexArray.driverId;
      }
      vertexArraysOf(context).bound = vertexArray;
    },
    { tier: 'vertexArray', unobserved: true },
  ),
  enableVertexAttribArray: enabler(true),
  disableVertexAttribArray: enabler(false),
  vertexAttribPointer: plain('uiubil', setPointer, ATTRIBUTE),
  vertexAttribIPointer: plain(
    'uiuil',
    (context, index, size, type, stride, offset) => setPointer(context, index, size, type, false, stride, offset, true),
    ATTRIBUTE,
  ),
  vertexAttribDivisor: plain(
    'uu',
    (context, index: number, divisor: number) => {
      const attribute = attributeAt(context, index);
      if (attribute) attribute.divisor = divisor;
    },
    ATTRIBUTE,
  ),
  getVertexAttrib: enumQuery('', { result: toHandle }),
  getVertexAttribOffset: enumQuery(''),
};
