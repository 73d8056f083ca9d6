/**
 * Brings a parsed log of an earlier format up to date. Version 2 only added types and codes, so the events of version 1
 * stand as they are: history and the persisted log, which hold bare events, need no change.
 */
export function migrate(log: unknown): unknown {
  return Object(log).formatVersion === 1 ? { ...(log as object), formatVersion: 2 } : log;
}
