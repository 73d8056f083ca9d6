/** The session log's format: see docs/log-format.md. Its types and its JSON Schema are both derived from this file. */
import * as v from 'valibot';
import { LIMITS } from './limits.ts';
import { FORMAT_VERSION, LOG_FORMAT } from './version.ts';

const upTo = (length: number) => v.pipe(v.string(), v.maxLength(length));
const between = (least: number, most: number) => v.pipe(v.number(), v.minValue(least), v.maxValue(most));
const list = <T extends v.GenericSchema>(item: T, length: number = LIMITS.list) =>
  v.pipe(v.array(item), v.maxLength(length));
/** The explanation reaches the JSON Schema and the package's types, which a comment would not. */
const about = <T extends v.GenericSchema>(schema: T, explanation: string) => v.pipe(schema, v.description(explanation));

const LAST_DATE = 8.64e15;

const id = upTo(LIMITS.id);
const label = upTo(LIMITS.label);
const url = upTo(LIMITS.url);
const text = upTo(LIMITS.text);
const finite = between(-Number.MAX_VALUE, Number.MAX_VALUE);
const bytes = between(0, Number.MAX_VALUE);
const count = v.pipe(between(0, Number.MAX_SAFE_INTEGER), v.integer());
const time = about(between(0, LAST_DATE), 'Milliseconds since 1970.');
const numbersByName = v.pipe(v.record(id, finite), v.maxEntries(LIMITS.list));
const thumbnail = v.pipe(upTo(LIMITS.thumbnail), v.regex(/^data:image\/png;base64,[A-Za-z0-9+/]+={0,2}$/));

const mode = v.picklist(['observe', 'protect']);
const recoveredBy = v.picklist(['layer', 'page']);

const stackFrame = v.object({
  name: label,
  url: about(url, 'Without query, fragment or credentials.'),
  line: about(count, 'Lines and columns start at 1.'),
  column: count,
});
const stack = about(list(stackFrame, LIMITS.stackFrames), 'Innermost call first.');

const gpu = v.object({
  vendor: label,
  renderer: label,
  limits: about(numbersByName, "By the API's name, such as `MAX_TEXTURE_SIZE` or `maxBufferSize`."),
  extensions: about(list(id), "For WebGPU, the adapter's features."),
});

const activity = v.object({
  kind: v.picklist(['allocation', 'link', 'resize', 'hidden', 'contextCreated']),
  time,
  detail: text,
  bytes: v.optional(bytes),
  stack: v.optional(stack),
});

const resource = v.object({
  id: about(count, 'Counts from 1 within a context. The drawing buffer is 0.'),
  kind: v.picklist([
    'texture',
    'buffer',
    'renderbuffer',
    'framebuffer',
    'vertexArray',
    'shader',
    'program',
    'sampler',
    'transformFeedback',
    'query',
    'sync',
    'drawingBuffer',
  ]),
  label: about(label, 'The page\'s label, or a description such as "512x512 2D texture".'),
  bytes,
  stack: v.optional(stack),
});

const site = v.object({
  stack,
  bytes,
  count,
  growth: about(finite, 'In bytes, since the site was first listed.'),
  holdings: about(
    v.optional(list(v.object({ label, bytes, count }))),
    'Its objects by label, with `#` for a number. Past eight labels, the rest go by kind.',
  ),
});

const ofCycle = {
  contextId: id,
  cycle: about(count, "Counts a context's losses from 1."),
};

const diagnosis = {
  cause: v.picklist(['simulated', 'deliberate', 'evicted', 'outOfMemory', 'gpuSwitch', 'gpuReset', 'unknown']),
  certain: v.boolean(),
  evidence: list(text),
};

const uniform = v.object({
  name: label,
  type: about(id, 'The GLSL type, such as `vec3`.'),
  value: about(text, 'As text, since JSON has no NaN. Long arrays are cut short.'),
});

const pipeline = v.object({
  name: label,
  kind: v.picklist(['render', 'compute']),
  entryPoints: about(list(label, 2), 'What it takes from this module, such as `vertex main`.'),
  error: about(v.optional(text), 'Why it could not be made.'),
  stack: v.optional(stack),
});

export const uniformsSchema = list(uniform, LIMITS.uniforms);

export const faultsSchema = v.object({
  loseAtCall: about(v.optional(count), 'Lose the context at its Nth call from now.'),
  loseAtStartUp: about(v.optional(v.boolean()), 'Lose each new context straight after `getContext`.'),
  weakerGpu: about(
    v.optional(v.object({ limits: v.optional(numbersByName), withoutExtensions: v.optional(list(id)) })),
    'What a context finds when it next comes back.',
  ),
  deletesThrow: v.optional(v.boolean()),
  memoryBudget: v.optional(v.object({ bytes, onExceeded: v.picklist(['error', 'loss']) })),
});

const envelope = {
  realm: about(id, 'The page, frame or worker that reported the event. `realm` and `seq` together identify it.'),
  seq: about(count, 'Counts from 1 within a realm.'),
  time,
};

const event = <T extends string, Fields extends v.ObjectEntries>(type: T, fields: Fields) =>
  v.object({ type: v.literal(type), ...envelope, ...fields });

/** One event; docs/log-format.md says what each type reports. Parsing drops fields that it does not know. */
export const eventSchema = v.variant('type', [
  event('realm', {
    kind: v.picklist(['page', 'frame', 'worker']),
    url,
    userAgent: label,
    mode,
    installedBy: about(v.picklist(['page', 'extension']), 'Whose settings are in force.'),
    contextLimit: count,
    criticalThreshold: bytes,
    copyBudget: bytes,
  }),
  event('contextCreated', {
    contextId: id,
    api: about(v.picklist(['webgl', 'webgl2', 'webgpu']), 'A WebGPU context is a device, and those that replace it.'),
    label: about(label, 'Such as `canvas#map` or `OffscreenCanvas`. A device has its own label, and no size.'),
    width: count,
    height: count,
    mode,
    gpu,
    stack: v.optional(stack),
  }),
  event('contextConfigured', { contextId: id, label, width: count, height: count }),
  event('canvasOrigins', {
    contextId: id,
    origins: about(
      list(v.object({ of: v.picklist(['canvas', 'container']), stack })),
      'Calls that looked up, styled or observed the canvas, and then the elements around it.',
    ),
  }),
  event('contextCreationFailed', { message: text, stack: v.optional(stack) }),
  event('contextCollected', { contextId: id }),
  event('contextLost', { ...ofCycle, ...diagnosis, preceding: list(activity), stack: v.optional(stack) }),
  event('causeRevised', { ...ofCycle, ...diagnosis }),
  event('handOver', {
    ...ofCycle,
    reason: v.picklist([
      'evicted',
      'contentLost',
      'readOfLostContent',
      'unanswerableQuery',
      'weakerGpu',
      'noRestore',
      'repeatedLoss',
      'rebuildFailed',
      'unmodelled',
      'installedLate',
    ]),
    detail: text,
  }),
  event('contextRestored', {
    ...ofCycle,
    recoveredBy: about(
      recoveredBy,
      '`page` means that recovery is left to the page; the verdict says whether it managed.',
    ),
    outageMs: finite,
    rebuildMs: finite,
    gpu,
  }),
  event('verdict', {
    ...ofCycle,
    verdict: v.picklist(['recovered', 'partly', 'failed', 'unknown']),
    recoveredBy: about(v.nullable(recoveredBy), 'Null when the context never came back.'),
    reason: text,
    firstGoodFrameMs: v.optional(finite),
    before: about(v.optional(thumbnail), 'A thumbnail as a `data:image/png;base64,` URL, like `after`.'),
    after: v.optional(thumbnail),
    difference: about(v.optional(between(0, 1)), 'Share of thumbnail pixels that differ, 0 to 1.'),
    counts: v.object({ exact: count, redrawn: count, stale: count, missing: count }),
    resources: about(
      list(
        v.object({
          ...resource.entries,
          state: v.picklist(['exact', 'redrawn', 'stale', 'missing']),
          ageMs: about(v.optional(finite), 'For `stale`: how much older than the loss the copy is.'),
        }),
      ),
      'At most 200, the worst first.',
    ),
  }),
  event('unprotected', {
    contextId: id,
    reason: v.picklist(['copyBudget', 'unmodelled', 'installedLate']),
    detail: text,
    resources: list(resource),
  }),
  event('finding', {
    key: about(text, 'A later finding with the same key in the same realm replaces the earlier one.'),
    code: v.picklist([
      'lossNotCancelled',
      'exceptionDuringCycle',
      'nothingRebuilt',
      'partlyRebuilt',
      'restoreInsideHandler',
      'loseExtensionRequestedLate',
      'webglBlocked',
      'gpuOnlyContent',
      'sampledWhileEmpty',
      'accumulatedContentLost',
      'uniformsDiffer',
      'staleObject',
      'staleDelete',
      'deadExtension',
      'weakerGpu',
      'statusReadWhileLost',
      'createdWhileLost',
      'lostDuringStartUp',
      'tooManyContexts',
      'deliberateLossStillInUse',
      'detachedContext',
      'collectedWithoutDelete',
      'growingSite',
      'allocationFailed',
      'workingSetTooLarge',
      'blockingCalls',
      'foreignObject',
      'drawingBufferClamped',
      'lateXrRequest',
      'loopStopped',
      'notRedrawn',
      'screenBlank',
      'pictureDiffers',
      'contentNotRecovered',
      'notRestored',
      'restoreWithheld',
      'lossNotHandled',
      'deviceNotReplaced',
      'deadDeviceUsed',
      'adapterReused',
      'noAdapter',
      'deviceRefused',
      'canvasNotConfigured',
      'gpuContentLost',
      'readWhileEmpty',
    ]),
    contextId: v.optional(id),
    cycle: v.optional(count),
    detail: text,
    count: about(count, 'The total so far, or 0 once a later verdict has withdrawn it.'),
    stack: about(v.optional(stack), 'Where it first happened.'),
    createdAt: about(v.optional(stack), 'Where the object concerned was made.'),
  }),
  event('program', {
    contextId: id,
    programId: count,
    name: label,
    state: about(
      v.picklist(['linked', 'failed', 'interrupted']),
      '`interrupted`: a loss, not the source, is why it has no result.',
    ),
    shaders: list(
      v.object({
        stage: about(v.picklist(['vertex', 'fragment', 'module']), 'A WGSL module is a program with one `module`.'),
        source: upTo(LIMITS.shaderSource),
        compiled: v.boolean(),
        log: text,
      }),
      2,
    ),
    log: text,
    linkMs: finite,
    linkCount: count,
    edited: v.boolean(),
    uniforms: uniformsSchema,
    pipelines: about(v.optional(list(pipeline)), 'Those made from a WGSL module: the latest 100.'),
    stack: v.optional(stack),
  }),
  event('programDeleted', { contextId: id, programId: count }),
  event('memory', {
    contextId: id,
    memUsed: bytes,
    resident: about(bytes, '`memUsed` less what the layer has released from the GPU.'),
    byKind: v.object({ texture: bytes, buffer: bytes, renderbuffer: bytes }),
    drawingBuffer: bytes,
    copies: bytes,
    criticalThreshold: bytes,
    largest: about(
      v.optional(list(resource)),
      'At most 50. Like `sites`, it is left out while the earlier list holds.',
    ),
    sites: about(
      v.optional(list(site)),
      'The 50 largest, and up to 50 more that merge the rest by their innermost own frame.',
    ),
    heldAt: about(
      v.optional(v.picklist(['loss', 'outOfMemory'])),
      'It lists what held memory at an `outOfMemory`, or at a loss of another cause that nobody asked for.',
    ),
  }),
  event('outOfMemory', {
    contextId: id,
    incident: about(count, 'Counts from 1 within a context.'),
    memUsed: bytes,
    criticalThreshold: bytes,
    source: v.picklist(['reported', 'simulated', 'suspected']),
    evidence: list(text),
    allocations: list(activity),
  }),
  event('errorsFolded', {
    contextId: id,
    incident: count,
    errors: about(numbersByName, 'Totals, by error name, of the errors that followed the incident.'),
  }),
  event('memoryReleased', { contextId: id, textures: count, bytes }),
  event('faults', {
    armed: faultsSchema,
    dueAtLoad: about(v.optional(v.boolean()), 'They were armed before the page loaded, and have only now arrived.'),
  }),
  event('unmonitored', {
    kind: v.picklist(['workerCanvas', 'frame']),
    key: url,
    label,
    url: v.optional(url),
    resolved: v.optional(v.boolean()),
  }),
  event('dropped', { count, reason: label }),
]);

export const logSchema = v.object({
  format: v.literal(LOG_FORMAT),
  formatVersion: v.literal(FORMAT_VERSION),
  url,
  startedAt: time,
  events: list(eventSchema, LIMITS.events),
});

/** The package has this type written out, so that its users need no valibot: see scripts/log-types.ts. */
export type SessionLog = v.InferOutput<typeof logSchema>;

/** What the published JSON Schema defines once and refers to by name. */
export const namedSchemas = {
  id,
  label,
  url,
  text,
  count,
  bytes,
  time,
  realm: envelope.realm,
  seq: envelope.seq,
  cycle: ofCycle.cycle,
  thumbnail,
  stack,
  gpu,
  activity,
  resource,
  event: eventSchema,
};
