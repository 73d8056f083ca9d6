/** Makes an object's read-only attributes say something else. */
export function pretend(object: object, values: object): void {
  for (const [name, value] of Object.entries(values))
    Reflect.defineProperty(object, name, { value, enumerable: true, configurable: true });
}
