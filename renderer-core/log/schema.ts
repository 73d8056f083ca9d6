import * as v from 'valibot';
import { type EventOf, type EventType, FORMAT_VERSION, LOG_FORMAT, type SessionLog } from './events.ts';
import { LIMITS } from './limits.ts';

const upTo = (length: number) => v.pipe(v.string(), v.maxLength(length));
const between = (least: number, most: number) => v.pipe(v.number(), v.minValue(least), v.maxValue(most));
const list = <T extends v.GenericSchema>(item: T, length: number = LIMITS.list) =>
  v.pipe(v.array(item), v.maxLength(length));

const LAST_DATE = 8.64e15;

const id = upTo(LIMITS.id);
const label = upTo(LIMITS.label);
const url = upTo(LIMITS.url);
const text = upTo(LIMITS.text);
const finite = between(-Number.MAX_VALUE, Number.MAX_VALUE);
const bytes = between(0, Number.MAX_VALUE);
const count = v.pipe(between(0, Number.MAX_SAFE_INTEGER), v.integer());
const time = between(0, LAST_DATE);
const numbersByName = v.pipe(v.record(id, finite), v.maxEntries(LIMITS.list));
const thumbnail = v.pipe(upTo(LIMITS.thumbnail), v.regex(/^data:image\/png;base64,[A-Za-z0-9+/]+={0,2}$/));

const mode = v.picklist(['observe', 'protect']);
const recoveredBy = v.picklist(['layer', 'page']);
const stack = list(v.object({ name: label, url, line: count, column: count }), LIMITS.stackFrames);
const gpu = v.object({ vendor: label, renderer: label, limits: numbersByName, extensions: list(id) });

const activity = v.object({
  kind: v.picklist(['allocation', 'link', 'resize', 'hidden', 'contextCreated']),
  time,
  detail: text,
  bytes: v.optional(bytes),
  stack: v.optional(stack),
});

const resource = v.object({
  id: count,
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
  label,
  bytes,
  stack: v.optional(stack),
});

const ofCycle = { contextId: id, cycle: count };

const diagnosis = {
  cause: v.picklist(['simulated', 'deliberate', 'evicted', 'outOfMemory', 'gpuSwitch', 'gpuReset', 'unknown']),
  certain: v.boolean(),
  evidence: list(text),
};

export const uniformsSchema = list(v.object({ name: label, type: id, value: text }), LIMITS.uniforms);

export const faultsSchema = v.object({
  loseAtCall: v.optional(count),
  loseAtStartUp: v.optional(v.boolean()),
  weakerGpu: v.optional(v.object({ limits: v.optional(numbersByName), withoutExtensions: v.optional(list(id)) })),
  deletesThrow: v.optional(v.boolean()),
  memoryBudget: v.optional(v.object({ bytes, onExceeded: v.picklist(['error', 'loss']) })),
});

const event = <T extends EventType, Fields extends v.ObjectEntries>(type: T, fields: Fields) =>
  v.object({ type: v.literal(type), realm: id, seq: count, time, ...fields });

/** One event. Parsing drops fields that it does not know. */
export const eventSchema = v.variant('type', [
  event('realm', {
    kind: v.picklist(['page', 'frame', 'worker']),
    url,
    userAgent: label,
    mode,
    installedBy: v.picklist(['page', 'extension']),
    contextLimit: count,
    criticalThreshold: bytes,
    copyBudget: bytes,
  }),
  event('contextCreated', {
    contextId: id,
    api: v.picklist(['webgl', 'webgl2']),
    label,
    width: count,
    height: count,
    mode,
    gpu,
    stack: v.optional(stack),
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
  event('contextRestored', { ...ofCycle, recoveredBy, outageMs: finite, rebuildMs: finite, gpu }),
  event('verdict', {
    ...ofCycle,
    verdict: v.picklist(['recovered', 'partly', 'failed', 'unknown']),
    recoveredBy: v.nullable(recoveredBy),
    reason: text,
    firstGoodFrameMs: v.optional(finite),
    before: v.optional(thumbnail),
    after: v.optional(thumbnail),
    difference: v.optional(between(0, 1)),
    counts: v.object({ exact: count, redrawn: count, stale: count, missing: count }),
    resources: list(
      v.object({
        ...resource.entries,
        state: v.picklist(['exact', 'redrawn', 'stale', 'missing']),
        ageMs: v.optional(finite),
      }),
    ),
  }),
  event('unprotected', {
    contextId: id,
    reason: v.picklist(['copyBudget', 'unmodelled', 'installedLate']),
    detail: text,
    resources: list(resource),
  }),
  event('finding', {
    key: text,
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
    ]),
    contextId: v.optional(id),
    cycle: v.optional(count),
    detail: text,
    count,
    stack: v.optional(stack),
    createdAt: v.optional(stack),
  }),
  event('program', {
    contextId: id,
    programId: count,
    name: label,
    state: v.picklist(['linked', 'failed', 'interrupted']),
    shaders: list(
      v.object({
        stage: v.picklist(['vertex', 'fragment']),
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
    stack: v.optional(stack),
  }),
  event('programDeleted', { contextId: id, programId: count }),
  event('memory', {
    contextId: id,
    memUsed: bytes,
    resident: bytes,
    byKind: v.object({ texture: bytes, buffer: bytes, renderbuffer: bytes }),
    drawingBuffer: bytes,
    copies: bytes,
    criticalThreshold: bytes,
    largest: v.optional(list(resource)),
    sites: v.optional(list(v.object({ stack, bytes, count, growth: finite }))),
  }),
  event('outOfMemory', {
    contextId: id,
    incident: count,
    memUsed: bytes,
    criticalThreshold: bytes,
    source: v.picklist(['reported', 'simulated', 'suspected']),
    evidence: list(text),
    allocations: list(activity),
  }),
  event('errorsFolded', { contextId: id, incident: count, errors: numbersByName }),
  event('memoryReleased', { contextId: id, textures: count, bytes }),
  event('faults', { armed: faultsSchema }),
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

/** What the published JSON Schema defines once and refers to by name. */
export const namedSchemas = {
  id,
  label,
  url,
  text,
  count,
  bytes,
  time,
  thumbnail,
  stack,
  gpu,
  activity,
  resource,
  event: eventSchema,
};

type Complete<T> = T extends object ? { [K in keyof T]-?: Complete<T[K]> } : T;
/** Optional fields count too: parsing would silently drop one that the schema lacks. */
type Same<A, B> = [A, B, Complete<A>, Complete<B>] extends [B, A, Complete<B>, Complete<A>] ? true : false;
type Parsed<T extends EventType> = Extract<v.InferOutput<typeof eventSchema>, { type: T }>;
type Mismatched =
  | { [T in EventType]: Same<Parsed<T>, EventOf<T>> extends true ? never : T }[EventType]
  | (Same<Omit<v.InferOutput<typeof logSchema>, 'events'>, Omit<SessionLog, 'events'>> extends true ? never : 'log');
type None<T extends never> = T;

/** Fails to compile, naming the event, when a schema and its type in events.ts drift apart. */
export type SchemasMatchTypes = None<Mismatched>;
