/**
 * Vital events tell when contexts were made, lost and restored, so they are dropped last when a limit is reached.
 * This reads the JSON without parsing it: the layer always writes `type` first.
 */
export const isVital = (json: string): boolean =>
  /^{"type":"(realm|context|causeRevised|handOver|verdict|outOfMemory|faults)/.test(json);
