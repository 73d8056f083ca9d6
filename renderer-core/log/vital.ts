/** Whether an event, as the JSON that the layer writes, is part of a context's life story: the last to be given up. */
export const isVital = (json: string): boolean =>
  /^{"type":"(realm|context|causeRevised|handOver|verdict|outOfMemory|faults)/.test(json);
