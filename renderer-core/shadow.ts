import type { Content } from './content/content.ts';
import type { Picture } from './content/picture.ts';
import type { Batch } from './content/readback.ts';
import { RedoLog } from './content/redo/log.ts';
import type { Buffer, BufferRange } from './resources/buffers.ts';
import type { ExtensionWatch } from './resources/extension-use.ts';
import type { Extension } from './resources/extensions.ts';
import { type Framebuffer, FramebufferState } from './resources/framebuffers.ts';
import type { Program } from './resources/programs.ts';
import type { Query } from './resources/queries.ts';
import type { Renderbuffer } from './resources/renderbuffers.ts';
import type { LedgerEntry } from './resources/resource.ts';
import type { Sampler } from './resources/samplers.ts';
import type { StateSlot } from './resources/state.ts';
import type { Texture } from './resources/textures.ts';
import { FeedbackState, type TransformFeedback } from './resources/transform-feedback.ts';
import { type VertexArray, VertexState } from './resources/vertex-arrays.ts';

/** The present value of everything in a context. It is dropped whole when the page sees a loss. */
export class Shadow {
  /** Held weakly, so that what the page drops is collected. */
  readonly ledger = new Set<LedgerEntry>();
  readonly bytes = { texture: 0, buffer: 0, renderbuffer: 0 };
  /** The part of `memUsed` that is on the GPU now. */
  resident = 0;
  copies = 0;

  readonly extensions = new Map<string, Extension>();
  watch: ExtensionWatch | null = null;
  readonly conditions = new Map<string, boolean>();
  readonly state = new Map<number, StateSlot>();
  stateOrder = 0;
  /** Setters of the drawing buffer's format and the colour spaces, by driver method. */
  readonly canvasSettings = new Map<string, unknown[]>();

  unit = 0;
  /** Four to a unit, in the order of `TEXTURE_TARGETS`. */
  readonly textures: (Texture | null)[] = [];
  readonly samplers: (Sampler | null)[] = [];
  /** The index buffer is not here: it belongs to the vertex array. */
  readonly buffers = new Map<number, Buffer | null>();
  readonly uniformBuffers: BufferRange[] = [];
  readonly queries = new Map<number, Query | null>();
  renderbuffer: Renderbuffer | null = null;
  program: Program | null = null;
  drawFramebuffer: Framebuffer | null = null;
  readFramebuffer: Framebuffer | null = null;
  vertexArray: VertexArray | null = null;
  transformFeedback: TransformFeedback | null = null;
  readonly defaultFramebuffer = new FramebufferState();
  readonly defaultVertices = new VertexState();
  readonly defaultFeedback = new FeedbackState();

  picture: Picture | null = null;
  /** Content that only the GPU has and that is waiting to be read back. */
  readonly unsaved = new Set<Content>();
  readonly batches: Batch[] = [];
  readonly redo = new RedoLog();
  /** When the page last took the picture away as a bitmap. */
  takenAt = 0;
  /** The drawing buffer holds a frame that the browser would have wiped by now. */
  wipePending = false;
  /** Parts of textures and buffers that a loss left wrong. While there are any, draws follow where they go. */
  taintedInputs = 0;
  /** The page has read a result from a framebuffer or a buffer. */
  readsBack = false;
  /**
   * Once a fence has passed, Chromium copies every buffer with a `*_READ` usage. It loses the context if one is then
   * bound for feedback, and raises an error if one holds indices. So on such a page we set no fence of our own.
   */
  avoidsFences = false;
  /** A loss cut across a timer query. */
  disjoint = false;

  get vertices(): VertexState {
    return this.vertexArray?.state ?? this.defaultVertices;
  }

  get feedback(): FeedbackState {
    return this.transformFeedback?.state ?? this.defaultFeedback;
  }

  get memUsed(): number {
    return this.bytes.texture + this.bytes.buffer + this.bytes.renderbuffer;
  }
}
