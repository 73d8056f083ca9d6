import { shadowState } from '../../lifecycle/gpu.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { deleteQuietly, type LinkSource } from '../gl/link.ts';
import { type CallTable, command, retargeting } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { type BufferRange, restoreRanges } from './buffers.ts';
import { type Program, programsOf } from './programs.ts';
import { askBinding, backingOf, Resource, resourcesOf, swapHold } from './resource.ts';

/** What a transform feedback object holds. The default one has no object of its own. */
export class FeedbackState {
  readonly buffers: BufferRange[] = [];
  /** The program that it captures from; null unless it is active. */
  program: Program | null = null;
  primitive = 0;
  paused = false;
  /** Vertices have been captured since it began. No call can bring that position back. */
  advanced = false;
  /** A loss has taken that position, so another draw would write over what was captured. */
  rewound = false;
  /** GL refused to begin or resume. Until the page ends or pauses it, Chromium acts as if it were capturing. */
  disputed = false;
  /** GL cannot begin without an output that the page has deleted since, so a rebuild deletes one in the same way. */
  private placeholders: WebGLBuffer[] = [];

  get capturing(): boolean {
    return !!this.program && !this.paused;
  }

  /** Work of ours cannot bind another program or feedback object. */
  get locked(): boolean {
    return this.capturing || this.disputed;
  }

  /** Before a draw that it captures. */
  advance(): void {
    if (this.rewound) for (const range of this.buffers) range?.buffer?.content.noteLost();
    this.rewound = false;
    this.advanced = true;
  }

  /** Begins again, paused, in the object that is bound. */
  resume(gl: Driver): void {
    if (!this.program) return;
    this.placeholders = this.buffers.flatMap(({ buffer }, index) => {
      if (buffer) return [];
      const placeholder = gl.createBuffer();
      gl.bindBufferBase(GL.TRANSFORM_FEEDBACK_BUFFER, index, placeholder);
      return [placeholder];
    });
    gl.useProgram(backingOf(this.program));
    gl.beginTransformFeedback(this.primitive);
    gl.pauseTransformFeedback();
    if (this.paused) this.deletePlaceholders(gl);
  }

  /** The end of a rebuild, for the bound object if it was capturing. */
  unpause(gl: Driver): void {
    gl.resumeTransformFeedback();
    this.deletePlaceholders(gl);
  }

  private deletePlaceholders(gl: Driver): void {
    for (const placeholder of this.placeholders.splice(0)) deleteQuietly(gl, 'deleteBuffer', placeholder);
  }
}

export class TransformFeedback extends Resource {
  readonly state = new FeedbackState();

  override rebuild(gl: Driver): void {
    if (!this.everBound) return;
    gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, this.backing);
    restoreRanges(gl, GL.TRANSFORM_FEEDBACK_BUFFER, this.state.buffers);
    this.state.resume(gl);
    gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, null);
  }

  override unbind(): void {
    const { context } = this;
    if (feedbacksOf(context).bound === this) feedbacksOf(context).bound = null;
  }

  override release(): void {
    for (const range of this.state.buffers.splice(0)) swapHold(range?.buffer, null);
  }
}

class Feedbacks {
  bound: TransformFeedback | null = null;
  /** A capture bars a change of program, which that call's fastest path does not check. */
  everBegun = false;
  readonly defaultFeedback = new FeedbackState();

  get feedback(): FeedbackState {
    return this.bound?.state ?? this.defaultFeedback;
  }
}

export const feedbacksOf = shadowState((_: Context) => new Feedbacks());

export const feedbackStates = (context: Context): FeedbackState[] => [
  feedbacksOf(context).defaultFeedback,
  ...resourcesOf(context).flatMap((resource) => (resource instanceof TransformFeedback ? resource.state : [])),
];

/** Whether a capture has kept the running call from binding the object. Where that is disputed, only GL knows. */
export function barsBinding(context: Context, pname: number, object: Resource | null): boolean {
  const { capturing, disputed } = feedbacksOf(context).feedback;
  return capturing || (disputed && askBinding(context, pname) !== object);
}

function hasOutputs({ buffers }: FeedbackState, { varyings, varyingMode }: LinkSource): boolean {
  const needed = varyingMode === GL.SEPARATE_ATTRIBS ? varyings.length : Math.min(varyings.length, 1);
  for (let index = 0; index < needed; index++) if (!buffers[index]?.buffer) return false;
  return needed > 0;
}

function begin(context: Context, primitive: number): void {
  const feedbacks = feedbacksOf(context);
  const { feedback, everBegun } = feedbacks;
  if (!everBegun) for (const resource of resourcesOf(context)) resource.quickOn = 0;
  feedbacks.everBegun = true;
  const program = programsOf(context).current;
  if (feedback.program || !program?.link) return;
  if (primitive !== GL.POINTS && primitive !== GL.LINES && primitive !== GL.TRIANGLES) return;
  if (!hasOutputs(feedback, program.link.source)) return;
  const outputs = feedback.buffers.flatMap(({ buffer }) => buffer ?? []);
  feedback.disputed = !program.link.linked || new Set(outputs).size < outputs.length;
  if (feedback.disputed) return;
  feedback.program = swapHold(null, program);
  for (const user of [program, ...outputs]) user.captures++;
  feedback.primitive = primitive;
  feedback.paused = feedback.advanced = feedback.rewound = false;
}

function end(context: Context): void {
  const { feedback } = feedbacksOf(context);
  feedback.disputed = false;
  if (!feedback.program) return;
  feedback.program.captures--;
  for (let index = 0; index < feedback.buffers.length; index++) {
    const buffer = feedback.buffers[index]?.buffer;
    if (buffer && !--buffer.captures && buffer.content.dirty) buffer.content.saveSoon();
  }
  feedback.program = swapHold(feedback.program, null);
  feedback.paused = false;
}

export const transformFeedbackCalls: CallTable = {
  bindTransformFeedback: command('uO', (context, target: number, feedback: TransformFeedback | null) => {
    if (target !== GL.TRANSFORM_FEEDBACK || barsBinding(context, GL.TRANSFORM_FEEDBACK_BINDING, feedback)) return;
    if (feedback) feedback.everBound = true;
    feedbacksOf(context).bound = feedback;
  }),
  beginTransformFeedback: retargeting('u', begin),
  endTransformFeedback: command('', end),
  pauseTransformFeedback: command('', (context) => {
    const { feedback } = feedbacksOf(context);
    feedback.paused = !!feedback.program;
    feedback.disputed = false;
  }),
  resumeTransformFeedback: retargeting('', (context) => {
    const { feedback } = feedbacksOf(context);
    const program = programsOf(context).current;
    if (!program?.link || feedback.program !== program || !feedback.paused) return;
    feedback.paused = feedback.disputed = !hasOutputs(feedback, program.link.source);
  }),
};
