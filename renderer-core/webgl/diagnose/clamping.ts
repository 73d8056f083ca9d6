import { reportFinding } from '../../diagnosis/findings.ts';
import { frameEnded } from '../../lifecycle/clock.ts';
import { created, resized } from '../../lifecycle/gpu.ts';
import { stateOn } from '../../lifecycle/hooks.ts';
import type { Feature } from '../../lifecycle/host.ts';
import { restored } from '../../lifecycle/losses.ts';
import type { Stack } from '../../log/events.ts';
import { callerStack } from '../../platform/stack.ts';
import { canvasSettingsOf } from '../shadow/state.ts';
import type { Context } from '../track/context.ts';
import type { WebGlHost } from '../track/host.ts';

/** Where the canvas was given a size that it did not get. */
const suspectOf = stateOn((_: Context): { stack?: Stack } => ({}));

function describeClamping(context: Context): string | undefined {
  const { canvas, home, isAlive } = context;
  const [width, height] = [home['get drawingBufferWidth'](), home['get drawingBufferHeight']()];
  if (!isAlive || (width >= canvas.width && height >= canvas.height)) return;
  if (canvasSettingsOf(context).has('drawingBufferStorage')) return;
  return `The canvas is ${canvas.width}x${canvas.height}, and its drawing buffer only ${width}x${height}.`;
}

function noteSize(context: Context): void {
  suspectOf(context).stack = describeClamping(context) ? callerStack() : undefined;
}

/** A page sets one side at a time, and an engine may try a size and step down. Only a size that is drawn at counts. */
function reportIfDrawn(context: Context): void {
  const suspect = suspectOf(context);
  const { stack } = suspect;
  const detail = stack && describeClamping(context);
  suspect.stack = undefined;
  if (detail) reportFinding(context, 'drawingBufferClamped', '', { detail, stack });
}

/** Finds a drawing buffer that the browser made smaller than its canvas, which it does without a word. */
export const clamping: Feature<WebGlHost> = (host) => {
  for (const hook of [created, resized]) hook.on(host, noteSize);
  restored.on(host, noteSize);
  frameEnded.on(host, reportIfDrawn);
};
