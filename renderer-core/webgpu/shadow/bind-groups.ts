import { BUFFER, TEXTURE } from '../track/flags.ts';
import { madeOf } from '../track/made.ts';
import type { Layout } from '../track/pipelines.ts';
import { type Access, partly } from './content.ts';
import { Kept, keptOf } from './kept.ts';
import { Stored } from './stored.ts';
import { KeptTexture, KeptView, viewed } from './textures.ts';

function isStorage(kept: Kept | undefined): boolean {
  const stored = kept instanceof KeptView ? keptOf(kept.recipe.maker) : kept;
  return (
    stored instanceof Stored &&
    !!(stored.usage & (stored instanceof KeptTexture ? TEXTURE.STORAGE_BINDING : BUFFER.STORAGE))
  );
}

export class KeptBindGroup extends Kept {
  private readonly layout = madeOf((this.recipe.args[0] as GPUBindGroupDescriptor).layout) as Layout | undefined;
  private found: { reads: Access[]; writes: Access[] } | undefined;

  get mayWrite(): boolean {
    return this.layout?.writable?.length !== 0;
  }

  override get reads(): readonly Access[] {
    return (this.found ?? this.find()).reads;
  }

  override get writes(): readonly Access[] {
    return (this.found ?? this.find()).writes;
  }

  /** Nothing tells which parts of a writable binding a shader writes. */
  private find(): { reads: Access[]; writes: Access[] } {
    this.found = { reads: [], writes: [] };
    for (const { binding, resource } of (this.recipe.args[0] as GPUBindGroupDescriptor).entries) {
      const handle = (resource as GPUBufferBinding).buffer ?? resource;
      const kept = keptOf(handle);
      const reached = kept instanceof KeptView ? viewed(handle) : (kept?.reads ?? []);
      const mayWrite = this.layout?.writable?.includes(+binding) ?? true;
      this.found.reads.push(...reached);
      if (mayWrite && isStorage(kept)) this.found.writes.push(...reached.map(partly));
    }
    return this.found;
  }
}
