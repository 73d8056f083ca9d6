import type { Cause, HandOverReason, RecoveredBy, ResourceState } from '../events.ts';
import type { Outcome, Status } from '../outcome.ts';
import type { Wording } from './findings.ts';

export const CAUSES: Record<Cause, Wording> = {
  simulated: {
    title: 'Simulated loss',
    advice: 'A real GPU crash also wipes accelerated 2D canvases. Run `npx gpu-vitals check` to test against one.',
  },
  deliberate: {
    title: 'The page called loseContext() or destroy()',
    advice:
      'This is the right way to dispose of a context or device, provided that nothing draws to its canvas afterwards.',
  },
  evicted: {
    title: 'Evicted for a newer context',
    advice:
      'Keep fewer contexts alive: share one between views, or call `loseContext()` on those that are finished with.',
  },
  outOfMemory: {
    title: 'Out of GPU memory',
    advice: 'Delete what is no longer drawn, and use smaller or compressed textures. Start with the largest resources.',
  },
  gpuSwitch: {
    title: 'GPU switch',
    advice: 'A page cannot prevent this. Rebuild everything after a loss, and read limits and extensions again.',
  },
  gpuReset: {
    title: 'GPU reset',
    advice:
      'A driver update, sleep or another tab can cause this, so be ready to rebuild. If it keeps happening, look for a very long draw call.',
  },
  unknown: {
    title: 'Unknown cause',
    advice: 'Browsers give no reason for a loss. Look at what came just before it, and be ready to rebuild.',
  },
};

export const HAND_OVERS: Record<HandOverReason, Wording> = {
  evicted: {
    title: 'The browser evicted the context',
    advice: 'Bringing it back would only evict another. Keep fewer contexts alive.',
  },
  contentLost: {
    title: 'Some content had no exact copy',
    advice: 'The page has a loss handler, so it gets the chance to render that content again.',
  },
  readOfLostContent: {
    title: 'The page read content that was lost',
    advice: 'The result would have been wrong. Start the calculation again after `webglcontextrestored`.',
  },
  unanswerableQuery: {
    title: 'A query had no true answer during the outage',
    advice: 'Handle the standard loss events, or avoid reading from the GPU on every frame.',
  },
  weakerGpu: {
    title: 'The new GPU lacks something in use',
    advice: 'Rebuild in `webglcontextrestored` within the new limits and extensions.',
  },
  noRestore: {
    title: 'No restore came in time',
    advice: 'It may have blocked WebGL for this site. Show a fallback in `webglcontextlost`.',
  },
  repeatedLoss: {
    title: 'The context keeps being lost',
    advice: 'Rebuilding the same scene would lose it again. Lower the load on the GPU before drawing again.',
  },
  rebuildFailed: {
    title: 'The rebuild failed',
    advice: 'Handle the standard loss events, and report this to GPU Vitals with the exported log.',
  },
  unmodelled: {
    title: 'The page uses a feature that cannot be rebuilt',
    advice: 'Handle the standard loss events, or do without that feature.',
  },
  installedLate: {
    title: 'The layer was installed after this context was made',
    advice: 'Call `install()` before the first `getContext`, or import `gpu-vitals/auto` first.',
  },
};

export type Tone = 'good' | 'warning' | 'bad' | 'neutral';

/** Every verdict, and the stages before one. */
export const STATUSES: Record<Status, Wording & { tone: Tone }> = {
  recovered: {
    tone: 'good',
    title: 'Recovered',
    advice: 'Nothing. Try several cycles in a row, as some faults need two.',
  },
  partly: {
    tone: 'warning',
    title: 'Partly recovered',
    advice: 'Upload or render the missing content again in `webglcontextrestored`.',
  },
  failed: {
    tone: 'bad',
    title: 'Not recovered',
    advice: 'Cancel `webglcontextlost` and rebuild everything in `webglcontextrestored`, or use `protect` mode.',
  },
  unknown: {
    tone: 'neutral',
    title: 'Cannot tell',
    advice: 'Look at the canvas, then try again while it is visible and has drawn a frame.',
  },
  lost: { tone: 'bad', title: 'Lost', advice: 'Nothing yet. The canvas stays blank until the context comes back.' },
  judged: { tone: 'neutral', title: 'Restored', advice: 'Nothing yet. The verdict follows once the page has drawn.' },
  released: { tone: 'neutral', title: 'Released', advice: CAUSES.deliberate.advice },
};

/** Where a WebGPU device needs other advice than a context. */
export const DEVICE_ADVICE: Partial<Record<Status, string>> = {
  partly: 'Upload, render or compute the missing content again on the new device.',
  failed: 'In `device.lost.then`, request a new adapter and device, configure each canvas and create everything again.',
  lost: 'Nothing yet. The page has to ask for a new device.',
};

export const RECOVERERS: Record<RecoveredBy, string> = { layer: 'GPU Vitals', page: 'the page' };

export const RESOURCE_STATES: Record<ResourceState, { tone: Tone; meaning: string }> = {
  exact: { tone: 'good', meaning: 'The same as before the loss' },
  redrawn: { tone: 'good', meaning: 'The page drew it again' },
  stale: { tone: 'warning', meaning: 'Brought back from an older copy' },
  missing: { tone: 'bad', meaning: 'Its content is gone' },
};

/** One line that says how a cycle stands and who recovered it. */
export function headline({ status, by }: Outcome): string {
  const who = by ? RECOVERERS[by] : 'nobody';
  const lines: Record<Status, string> = {
    recovered: by === 'layer' ? 'Recovered by GPU Vitals, not by the page' : `Recovered by ${who}`,
    partly: `Partly recovered by ${who}`,
    failed: by ? `Restored, but not recovered by ${who}` : 'Not recovered: the context never came back',
    unknown: by ? `Restored; cannot tell whether ${who} recovered it` : 'Not restored; cannot tell what followed',
    lost: 'Lost, and not restored so far',
    judged: by === 'layer' ? 'Rebuilt by GPU Vitals; no verdict so far' : 'Left to the page; no verdict so far',
    released: 'Released by the page on purpose',
  };
  return lines[status];
}
