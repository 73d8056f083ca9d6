/** Argument arrays are reused, so that a steady frame makes no garbage. */
const spare: unknown[][][] = [];

export function takeList(length: number): unknown[] {
  return spare[length]?.pop() ?? Array.from({ length });
}

/** Empties the list, so that it keeps nothing of the page's alive. */
export function returnList(list: unknown[]): void {
  for (let index = 0; index < list.length; index++) list[index] = undefined;
  spare[list.length] ??= [];
  spare[list.length].push(list);
}
