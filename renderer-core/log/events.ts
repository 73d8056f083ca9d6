/** Names for the types of all that the layer reports. schema.ts defines and explains their fields. */
import type { SessionLog } from './schema.ts';

export { FORMAT_VERSION, LOG_FORMAT } from './version.ts';

export type { SessionLog };

type Logged = SessionLog['events'][number];

export type EventType = Logged['type'];
/** What every event has besides its type. */
export type Envelope = Pick<Logged, 'realm' | 'seq' | 'time'>;
export type EventPayloads = { [Event in Logged as Event['type']]: Omit<Event, 'type' | keyof Envelope> };
export type EventOf<T extends EventType> = Envelope & { type: T } & EventPayloads[T];
export type VitalsEvent = { [T in EventType]: EventOf<T> }[EventType];
export type Emit = <T extends EventType>(type: T, payload: EventPayloads[T]) => void;

export type Mode = EventPayloads['realm']['mode'];
export type Api = EventPayloads['contextCreated']['api'];
export type GpuInfo = EventPayloads['contextCreated']['gpu'];
/** Innermost call first. */
export type Stack = NonNullable<EventPayloads['contextCreated']['stack']>;

export type Cause = EventPayloads['contextLost']['cause'];
/** Something that happened shortly before a loss. */
export type Activity = EventPayloads['contextLost']['preceding'][number];
export type HandOverReason = EventPayloads['handOver']['reason'];
export type RecoveredBy = EventPayloads['contextRestored']['recoveredBy'];
export type VerdictReport = EventPayloads['verdict'];
export type Verdict = VerdictReport['verdict'];
export type FindingCode = EventPayloads['finding']['code'];

export type ResourceSummary = EventPayloads['unprotected']['resources'][number];
export type ResourceReport = VerdictReport['resources'][number];
export type ResourceState = ResourceReport['state'];
export type ResourceKind = Exclude<ResourceSummary['kind'], 'drawingBuffer'>;
export type MemorySite = NonNullable<EventPayloads['memory']['sites']>[number];
/** Objects of one label. */
export type Holding = NonNullable<MemorySite['holdings']>[number];
export type MemoryKind = keyof EventPayloads['memory']['byKind'];

export type ShaderStage = Exclude<EventPayloads['program']['shaders'][number]['stage'], 'module'>;
export type PipelineReport = NonNullable<EventPayloads['program']['pipelines']>[number];
export type UniformValue = EventPayloads['program']['uniforms'][number];

/** Faults that stay armed until they are replaced. */
export type Faults = EventPayloads['faults']['armed'];
