import type { EventOf, VitalsEvent } from './events.ts';

/**
 * What the reducer builds from events. Any event may be missing, so a field that comes from one event is optional.
 * Names from the page are keys of `Map`s, since one such as `__proto__` would corrupt a plain object.
 */
export interface Session {
  /** In order of arrival, each once. */
  events: VitalsEvent[];
  realms: Map<string, Realm>;
  /** The times of the earliest and latest event; infinite while there is none. */
  firstTime: number;
  lastTime: number;
  creationFailures: EventOf<'contextCreationFailed'>[];
  /** Totals by reason. */
  dropped: Map<string, number>;
}

/** A page, frame or worker. */
export interface Realm {
  id: string;
  /** The `seq` of each event applied so far. */
  seen: Set<number>;
  info?: EventOf<'realm'>;
  faults?: EventOf<'faults'>;
  firstFaults?: EventOf<'faults'>;
  contexts: Map<string, Context>;
  findings: Map<string, Finding>;
  unmonitored: Map<string, EventOf<'unmonitored'>>;
}

export interface Context {
  id: string;
  realm: Realm;
  firstTime: number;
  created?: EventOf<'contextCreated'>;
  /** For a device: the canvas that names it. */
  configured?: EventOf<'contextConfigured'>;
  origins?: EventOf<'canvasOrigins'>;
  collected?: EventOf<'contextCollected'>;
  cycles: Map<number, Cycle>;
  lastCycle?: Cycle;
  programs: Map<number, Program>;
  incidents: Map<number, Incident>;
  /** The latest for each reason. */
  unprotected: Map<string, EventOf<'unprotected'>>;
  /** In order of arrival. */
  samples: EventOf<'memory'>[];
  /** The latest sample, and the latest that carried each list. */
  memory?: EventOf<'memory'>;
  withLargest?: EventOf<'memory'>;
  withSites?: EventOf<'memory'>;
  released: { textures: number; bytes: number };
}

/** A loss and what followed. */
export interface Cycle {
  context: Context;
  number: number;
  /** When it began, as far as is known. */
  time: number;
  lost?: EventOf<'contextLost'>;
  /** The latest event that names a cause. */
  diagnosis?: EventOf<'contextLost' | 'causeRevised'>;
  handOver?: EventOf<'handOver'>;
  restored?: EventOf<'contextRestored'>;
  verdict?: EventOf<'verdict'>;
  findings: Set<Finding>;
}

export interface Finding {
  latest: EventOf<'finding'>;
  context?: Context;
  cycle?: Cycle;
}

export interface Program {
  context: Context;
  id: number;
  link?: EventOf<'program'>;
  deleted: boolean;
}

/** One time that memory ran out. */
export interface Incident {
  context: Context;
  event?: EventOf<'outOfMemory'>;
  /** Totals of the GL errors that followed. */
  folded?: EventOf<'errorsFolded'>;
}

export function createSession(): Session {
  return {
    events: [],
    realms: new Map(),
    firstTime: Infinity,
    lastTime: -Infinity,
    creationFailures: [],
    dropped: new Map(),
  };
}
