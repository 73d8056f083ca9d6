import type { ShaderStage } from './events.ts';

/** A refusal has a `stage` if one of a program's two did not compile. */
export type EditResult = { ok: true } | { ok: false; stage?: ShaderStage; log: string };
