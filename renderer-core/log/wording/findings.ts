import type { FindingCode } from '../events.ts';

export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Wording {
  title: string;
  /** What to change. Backticks mark code. */
  advice: string;
}

/** Among those of one severity, a cause comes before its effects. */
export const FINDINGS: Record<FindingCode, Wording & { severity: Severity }> = {
  exceptionDuringCycle: {
    severity: 'error',
    title: 'The page threw during the loss',
    advice:
      'On a lost context most getters return null, and on a lost device `mapAsync` and uploads of images fail. Allow for that, and keep the loss handlers from throwing.',
  },
  lossNotCancelled: {
    severity: 'error',
    title: 'Nobody cancelled the loss, so no restore will come',
    advice:
      'Listen for `webglcontextlost` on the canvas and call `event.preventDefault()`, then rebuild in `webglcontextrestored`.',
  },
  nothingRebuilt: {
    severity: 'error',
    title: 'Restored by the browser, not recovered by the page',
    advice:
      'A restored context is empty. In `webglcontextrestored`, create every program, buffer and texture again, then draw.',
  },
  partlyRebuilt: {
    severity: 'error',
    title: 'Only some objects were rebuilt',
    advice:
      'Run all start-up code again in `webglcontextrestored`, including what renders into a texture once, and keep no old GL object.',
  },
  loopStopped: {
    severity: 'error',
    title: 'The render loop did not start again',
    advice: 'If the loop ends or is cancelled on a lost context, start it again in `webglcontextrestored`.',
  },
  notRedrawn: {
    severity: 'error',
    title: 'Nothing draws after the loss',
    advice:
      'The canvas is blank until it is drawn to, even where an engine rebuilds by itself. Render again in `webglcontextrestored`, or once a new device is set up.',
  },
  screenBlank: {
    severity: 'error',
    title: 'A canvas that shows the output stays blank',
    advice: 'A crash also wipes 2D and bitmap canvases. Copy the picture to this one again on its `contextrestored`.',
  },
  restoreInsideHandler: {
    severity: 'error',
    title: 'restoreContext() was called inside the lost handler',
    advice: 'The browser refuses it until the event is over. Call it from a later task, such as `setTimeout`.',
  },
  loseExtensionRequestedLate: {
    severity: 'error',
    title: 'WEBGL_lose_context was requested after the loss',
    advice: '`getExtension` returns null on a lost context. Ask for the extension at start-up and keep it.',
  },
  webglBlocked: {
    severity: 'error',
    title: 'The browser has probably blocked WebGL here',
    advice:
      'Browsers block a site after repeated GPU resets. Find what causes them, show a fallback when `getContext` returns null, and do not retry in a loop.',
  },
  gpuOnlyContent: {
    severity: 'info',
    title: 'Content exists only on the GPU',
    advice: 'It was rendered once and would be gone after a loss. Render it again as part of the recovery.',
  },
  sampledWhileEmpty: {
    severity: 'error',
    title: 'A texture is sampled while empty',
    advice: 'It was created again but never filled. Upload or render its content again after the restore.',
  },
  accumulatedContentLost: {
    severity: 'warning',
    title: 'Accumulated content was lost',
    advice: 'This target builds up over many frames. Keep what it takes to replay them, or save a copy now and then.',
  },
  uniformsDiffer: {
    severity: 'warning',
    title: 'Uniforms differ from before the loss',
    advice:
      'Linking resets every uniform to zero. Set those that are set only once, such as samplers, after each link.',
  },
  staleObject: {
    severity: 'error',
    title: 'An object from before the loss is still in use',
    advice: 'Every call with it fails. Create it again after the restore and replace each reference to the old one.',
  },
  staleDelete: {
    severity: 'info',
    title: 'Objects from before the loss were deleted',
    advice: 'This is harmless, though it raises a GL error. The loss freed them already, so the deletes can go.',
  },
  deadExtension: {
    severity: 'error',
    title: 'An extension was not enabled again',
    advice:
      'A loss turns extensions off, and their old objects do nothing. Call `getExtension` again after each restore.',
  },
  weakerGpu: {
    severity: 'warning',
    title: 'The context came back on a weaker GPU',
    advice: 'Read limits and extensions or features again after each loss, and ask for no more than there is.',
  },
  statusReadWhileLost: {
    severity: 'warning',
    title: 'A shader status was read during the loss',
    advice:
      'This is a side effect of the loss, not a compile error. Treat a false status as an error only if `gl.isContextLost()` is false.',
  },
  createdWhileLost: {
    severity: 'warning',
    title: 'An object was created during the loss',
    advice: 'It is useless after the restore, and older browsers return null. Hold creation back until the restore.',
  },
  lostDuringStartUp: {
    severity: 'warning',
    title: 'The context was lost during start-up',
    advice:
      'Add the loss listeners before `getContext`, and allow for null from `getContextAttributes` and `getShaderPrecisionFormat`.',
  },
  tooManyContexts: {
    severity: 'error',
    title: 'Too many contexts are alive',
    advice:
      'Past its limit the browser evicts a context. Share one between views, or call `loseContext()` on those that are finished with.',
  },
  deliberateLossStillInUse: {
    severity: 'error',
    title: 'The page disposed of a context that it still uses',
    advice:
      'A canvas keeps its one context for good. Cancel the delayed clean-up on a remount, or give each mount a new canvas.',
  },
  detachedContext: {
    severity: 'warning',
    title: 'A detached canvas keeps its context alive',
    advice: 'It holds memory and counts against the limit. Call `loseContext()` on removal and drop every reference.',
  },
  collectedWithoutDelete: {
    severity: 'warning',
    title: 'Objects were dropped without being deleted',
    advice:
      'Their GPU memory stayed taken until garbage collection. When done, call the matching `delete` method, or `destroy()` in WebGPU.',
  },
  growingSite: {
    severity: 'warning',
    title: 'Memory from one place keeps growing',
    advice: 'Delete or reuse what this code creates. If it is a cache, give it a size limit.',
  },
  allocationFailed: {
    severity: 'error',
    title: 'An allocation failed',
    advice:
      'The errors after it are only its echo. Check a large allocation with `getError` or an `out-of-memory` error scope, then free something or use a smaller size.',
  },
  workingSetTooLarge: {
    severity: 'error',
    title: 'What each frame uses does not fit in memory',
    advice: 'Releasing idle textures cannot help. Use smaller or compressed textures, or fewer of them at once.',
  },
  blockingCalls: {
    severity: 'warning',
    title: 'Blocking calls stall frames',
    advice: 'Calls such as `getError` wait for the GPU. Keep them out of the render loop, or in debug builds only.',
  },
  foreignObject: {
    severity: 'error',
    title: "Another context's object is in use",
    advice: 'Contexts share nothing, so every call with it fails. Keep a cache for each context, not one for the page.',
  },
  drawingBufferClamped: {
    severity: 'warning',
    title: 'The drawing buffer is smaller than the canvas',
    advice:
      'The browser shrank it without an error, so the picture is cropped or blurred. Ask for less, such as with a lower pixel ratio, and take the viewport from `gl.drawingBufferWidth` and `gl.drawingBufferHeight`.',
  },
  lateXrRequest: {
    severity: 'warning',
    title: 'makeXRCompatible() probably caused the loss',
    advice: "It moves the page to the headset's GPU. Pass `xrCompatible: true` to `getContext` to start there.",
  },
  lossNotHandled: {
    severity: 'error',
    title: 'Nobody listens to device.lost',
    advice:
      'A lost device is silent and never comes back. In `device.lost.then`, unless the reason is `destroyed`, start again from `requestAdapter`.',
  },
  deviceNotReplaced: {
    severity: 'error',
    title: 'The page heard of the loss, and got no new device',
    advice:
      'Some engines only log it. On a loss, request a new adapter and device, or make a new renderer, and create everything again.',
  },
  deadDeviceUsed: {
    severity: 'error',
    title: 'The page goes on with a lost device',
    advice:
      'Its calls do nothing and raise no error. Stop the loop when `device.lost` resolves, and keep no old device or queue.',
  },
  adapterReused: {
    severity: 'error',
    title: 'A used adapter was asked for another device',
    advice: 'An adapter gives one device. Call `navigator.gpu.requestAdapter()` before each `requestDevice`.',
  },
  noAdapter: {
    severity: 'warning',
    title: 'There was no adapter after the loss',
    advice:
      'The GPU may be away or blocked. Allow for null from `requestAdapter`: try again after a pause, then show a fallback.',
  },
  deviceRefused: {
    severity: 'error',
    title: 'The new adapter refused a device',
    advice:
      'It may be a weaker GPU. Take `requiredFeatures` and `requiredLimits` from the new adapter, not from the old one.',
  },
  canvasNotConfigured: {
    severity: 'error',
    title: 'A canvas still belongs to the lost device',
    advice: 'Call `context.configure` again with the new device, for every canvas.',
  },
  gpuContentLost: {
    severity: 'error',
    title: 'What the GPU had made is gone',
    advice:
      'It was created again but is empty. On the new device, run the passes that filled it, including those that ran only once.',
  },
  readWhileEmpty: {
    severity: 'error',
    title: 'A texture or buffer is read while empty',
    advice:
      'Upload its data to the new device. A crash also wipes 2D canvases, so paint those again after their `contextrestored`.',
  },
  pictureDiffers: {
    severity: 'error',
    title: 'The picture is not what it was',
    advice:
      'A loss takes all content and resets all state, such as blending, pixel storage and the viewport. Look for what is added or set only at start-up, and do that again on recovery.',
  },
  contentNotRecovered: {
    severity: 'error',
    title: 'GPU Vitals could not bring everything back',
    advice:
      'It had no exact copy. Raise `copyBudget` if that was reached, or handle the loss in the page and render this content again.',
  },
  notRestored: {
    severity: 'error',
    title: 'The GPU did not come back',
    advice:
      'A page cannot force that. Show a fallback at the loss, and after a few seconds start again on a new canvas or offer a reload.',
  },
  restoreWithheld: {
    severity: 'info',
    title: 'The simulated fault kept the GPU away',
    advice:
      "That is the fault's doing, not the page's. To test recovery, allow the restore, and in `protect` keep the outage under `restoreDeadlineMs`.",
  },
};
