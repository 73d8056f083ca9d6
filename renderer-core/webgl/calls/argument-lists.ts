/** Argument arrays are reused, so that a steady frame makes no garbage. By length; `used` counts those lent out. */
const pools: { lists: unknown[][]; used: number }[] = [];

export function takeList(length: number): unknown[] {
  pools[length] ??= { lists: [], used: 0 };
  const pool = pools[length];
  if (pool.used === pool.lists.length) pool.lists.push(Array.from({ length }));
  return pool.lists[pool.used++];
}

/** Lists come back in the reverse order of their taking. Each is emptied, so that it keeps nothing of the page's alive. */
export function returnList(list: unknown[]): void {
  for (let index = 0; index < list.length; index++) list[index] = undefined;
  pools[list.length].used--;
}
