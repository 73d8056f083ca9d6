import { prototypeOf, type Wrappers } from '../../renderer-core/webgpu/track/host.ts';
import { Patcher } from '../patcher.ts';

interface PatchSet {
  wrappers: Wrappers;
  level: number;
  patcher: Patcher;
}

function apply({ wrappers, patcher }: PatchSet): void {
  for (const [className, methods] of Object.entries(wrappers)) {
    for (const [name, wrap] of Object.entries(methods)) {
      const [, getter] = name.split('get ');
      patcher.patch(prototypeOf(className), getter ?? name, wrap, getter ? 'get' : 'value');
    }
  }
}

/** Sets of wrappers that lie in order of level, in whatever order the entries have added them. */
export class Patches {
  /** The one nearest the browser first. */
  private sets: PatchSet[] = [];

  /** Returns a function that takes them off again. */
  add(wrappers: Wrappers, level: number): () => void {
    const added = { wrappers, level, patcher: new Patcher() };
    const above = this.removeAbove(level);
    for (const set of [added, ...above]) apply(set);
    this.sets.push(added, ...above);
    return () => {
      added.patcher.undo();
      this.sets = this.sets.filter((set) => set !== added);
    };
  }

  removeAbove(level: number): PatchSet[] {
    const above = this.sets.filter((set) => set.level > level);
    for (const { patcher } of [...above].reverse()) patcher.undo();
    this.sets.length -= above.length;
    return above;
  }
}
