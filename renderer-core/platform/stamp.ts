/** Returning an object from a constructor makes a subclass put its private fields on that object. */
export class Stamp {
  constructor(target: object) {
    // biome-ignore lint/correctness/noConstructorReturn: this is the whole point of the class
    return target;
  }
}
