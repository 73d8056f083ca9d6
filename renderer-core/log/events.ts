/** Everything the layer reports. These shapes are the session log's format: see docs/log-format.md. */

export type Mode = 'observe' | 'protect';
export type Api = 'webgl' | 'webgl2';
export type RecoveredBy = 'layer' | 'page';
export type Cause = 'simulated' | 'deliberate' | 'evicted' | 'outOfMemory' | 'gpuSwitch' | 'gpuReset' | 'unknown';
export type Verdict = 'recovered' | 'partly' | 'failed' | 'unknown';
export type MemoryKind = 'texture' | 'buffer' | 'renderbuffer';
export type ShaderStage = 'vertex' | 'fragment';

export type ResourceKind =
  | MemoryKind
  | 'framebuffer'
  | 'vertexArray'
  | 'shader'
  | 'program'
  | 'sampler'
  | 'transformFeedback'
  | 'query'
  | 'sync';

export type ResourceState = 'exact' | 'redrawn' | 'stale' | 'missing';

export type HandOverReason =
  | 'evicted'
  | 'contentLost'
  | 'readOfLostContent'
  | 'unanswerableQuery'
  | 'weakerGpu'
  | 'noRestore'
  | 'repeatedLoss'
  | 'rebuildFailed'
  | 'unmodelled'
  | 'installedLate';

export type FindingCode =
  | 'lossNotCancelled'
  | 'exceptionDuringCycle'
  | 'nothingRebuilt'
  | 'partlyRebuilt'
  | 'restoreInsideHandler'
  | 'loseExtensionRequestedLate'
  | 'webglBlocked'
  | 'gpuOnlyContent'
  | 'sampledWhileEmpty'
  | 'accumulatedContentLost'
  | 'uniformsDiffer'
  | 'staleObject'
  | 'staleDelete'
  | 'deadExtension'
  | 'weakerGpu'
  | 'statusReadWhileLost'
  | 'createdWhileLost'
  | 'lostDuringStartUp'
  | 'tooManyContexts'
  | 'deliberateLossStillInUse'
  | 'detachedContext'
  | 'collectedWithoutDelete'
  | 'growingSite'
  | 'allocationFailed'
  | 'workingSetTooLarge'
  | 'blockingCalls';

/** Innermost call first. URLs carry no query, fragment or credentials. Lines and columns start at 1. */
export type Stack = { name: string; url: string; line: number; column: number }[];

export interface GpuInfo {
  vendor: string;
  renderer: string;
  /** By GL name, such as `MAX_TEXTURE_SIZE`. */
  limits: Record<string, number>;
  extensions: string[];
}

/** Something that happened shortly before a loss. */
export interface Activity {
  kind: 'allocation' | 'link' | 'resize' | 'hidden' | 'contextCreated';
  time: number;
  detail: string;
  bytes?: number;
  stack?: Stack;
}

export interface ResourceSummary {
  /** Counts from 1 within a context. The drawing buffer is 0. */
  id: number;
  kind: ResourceKind | 'drawingBuffer';
  /** The page's label, or a description such as "512x512 2D texture". */
  label: string;
  bytes: number;
  stack?: Stack;
}

export interface ResourceReport extends ResourceSummary {
  state: ResourceState;
  /** For `stale`: how much older than the loss the copy is. */
  ageMs?: number;
}

/** Faults that stay armed until they are replaced. */
export interface Faults {
  /** Lose the context at its Nth call from now. */
  loseAtCall?: number;
  /** Lose each new context straight after `getContext`. */
  loseAtStartUp?: boolean;
  /** What a context finds when it next comes back. */
  weakerGpu?: { limits?: Record<string, number>; withoutExtensions?: string[] };
  deletesThrow?: boolean;
  memoryBudget?: { bytes: number; onExceeded: 'error' | 'loss' };
}

export interface VerdictReport {
  contextId: string;
  cycle: number;
  verdict: Verdict;
  /** Null when the context never came back. */
  recoveredBy: RecoveredBy | null;
  reason: string;
  firstGoodFrameMs?: number;
  /** Thumbnails as `data:image/png;base64,` URLs. */
  before?: string;
  after?: string;
  /** Share of thumbnail pixels that differ, 0 to 1. */
  difference?: number;
  counts: Record<ResourceState, number>;
  /** At most 200, the worst first. */
  resources: ResourceReport[];
}

export interface EventPayloads {
  /** The first event of a page, frame or worker. Sent again when its settings change. */
  realm: {
    kind: 'page' | 'frame' | 'worker';
    url: string;
    userAgent: string;
    mode: Mode;
    /** Whose settings are in force. */
    installedBy: 'page' | 'extension';
    contextLimit: number;
    criticalThreshold: number;
    copyBudget: number;
  };
  contextCreated: {
    contextId: string;
    api: Api;
    /** Such as `canvas#map` or `OffscreenCanvas`. */
    label: string;
    width: number;
    height: number;
    mode: Mode;
    gpu: GpuInfo;
    stack?: Stack;
  };
  contextCreationFailed: { message: string; stack?: Stack };
  /** The page dropped the context and the browser collected it. */
  contextCollected: { contextId: string };
  /** `cycle` counts a context's losses from 1. */
  contextLost: {
    contextId: string;
    cycle: number;
    cause: Cause;
    certain: boolean;
    evidence: string[];
    preceding: Activity[];
    stack?: Stack;
  };
  /** Better evidence that came after the loss, such as another GPU's name. */
  causeRevised: { contextId: string; cycle: number; cause: Cause; certain: boolean; evidence: string[] };
  /** The page gets the standard events. May follow the same cycle's `contextRestored`, and then undoes it. */
  handOver: { contextId: string; cycle: number; reason: HandOverReason; detail: string };
  /** `page` means that recovery is left to the page; the verdict says whether it managed. */
  contextRestored: {
    contextId: string;
    cycle: number;
    recoveredBy: RecoveredBy;
    outageMs: number;
    rebuildMs: number;
    gpu: GpuInfo;
  };
  /** A later verdict for the same cycle replaces the earlier one. */
  verdict: VerdictReport;
  /** The whole context, or the listed resources, would not survive a loss. */
  unprotected: {
    contextId: string;
    reason: 'copyBudget' | 'unmodelled' | 'installedLate';
    detail: string;
    resources: ResourceSummary[];
  };
  /** A later finding with the same `key` in the same realm replaces the earlier one; `count` is a total. */
  finding: {
    key: string;
    code: FindingCode;
    contextId?: string;
    cycle?: number;
    detail: string;
    count: number;
    /** Where it first happened. */
    stack?: Stack;
    /** Where the object concerned was made. */
    createdAt?: Stack;
  };
  /** A link's result. Replaces the earlier event with the same `contextId` and `programId`. */
  program: {
    contextId: string;
    programId: number;
    name: string;
    /** `interrupted`: a loss, not the source, is why it has no result. */
    state: 'linked' | 'failed' | 'interrupted';
    shaders: { stage: ShaderStage; source: string; compiled: boolean; log: string }[];
    log: string;
    linkMs: number;
    linkCount: number;
    edited: boolean;
    uniforms: UniformValue[];
    stack?: Stack;
  };
  programDeleted: { contextId: string; programId: number };
  memory: {
    contextId: string;
    memUsed: number;
    /** `memUsed` less what the layer has released from the GPU. */
    resident: number;
    byKind: Record<MemoryKind, number>;
    drawingBuffer: number;
    copies: number;
    criticalThreshold: number;
    /** At most 50 each. Left out when the earlier lists still hold. */
    largest?: ResourceSummary[];
    sites?: { stack: Stack; bytes: number; count: number; growth: number }[];
  };
  outOfMemory: {
    contextId: string;
    /** Counts from 1 within a context. */
    incident: number;
    memUsed: number;
    criticalThreshold: number;
    source: 'reported' | 'simulated' | 'suspected';
    evidence: string[];
    allocations: Activity[];
  };
  /** Totals, by GL error name, of what followed an incident. */
  errorsFolded: { contextId: string; incident: number; errors: Record<string, number> };
  memoryReleased: { contextId: string; textures: number; bytes: number };
  faults: { armed: Faults };
  /** A canvas or frame that the layer cannot see into. */
  unmonitored: { kind: 'workerCanvas' | 'frame'; key: string; label: string; url?: string; resolved?: boolean };
  /** Events given up to a stated limit of size or rate. */
  dropped: { count: number; reason: string };
}

export interface UniformValue {
  name: string;
  /** The GLSL type, such as `vec3`. */
  type: string;
  /** As text, since JSON has no NaN. Long arrays are cut short. */
  value: string;
}

export type EventType = keyof EventPayloads;

export interface Envelope {
  /** The page, frame or worker that spoke. `realm` and `seq` together identify an event. */
  realm: string;
  /** Counts from 1 within a realm. */
  seq: number;
  /** Milliseconds since 1970. */
  time: number;
}

export type EventOf<T extends EventType> = Envelope & { type: T } & EventPayloads[T];
export type VitalsEvent = { [T in EventType]: EventOf<T> }[EventType];
export type Emit = <T extends EventType>(type: T, payload: EventPayloads[T]) => void;

export const LOG_FORMAT = 'gpu-vitals-log';
export const FORMAT_VERSION = 1;

export interface SessionLog {
  format: typeof LOG_FORMAT;
  formatVersion: typeof FORMAT_VERSION;
  url: string;
  startedAt: number;
  events: VitalsEvent[];
}
