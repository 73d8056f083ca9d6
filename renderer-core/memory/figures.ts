import type { Gpu } from '../lifecycle/gpu.ts';
import { Job } from '../lifecycle/hooks.ts';
import { ledgerOf } from './ledger.ts';

export type Figures = Record<'memUsed' | 'resident' | 'drawingBuffer' | 'copies', number>;

/** The bytes behind its canvas. */
export const measureScreen = new Job<Gpu, [], number>();

export function figuresOf(gpu: Gpu): Figures {
  const { memUsed, resident, copies } = ledgerOf(gpu);
  const drawingBuffer = measureScreen.run(gpu) ?? 0;
  return { memUsed, resident: gpu.phase === 'waiting' ? 0 : resident, drawingBuffer, copies };
}
