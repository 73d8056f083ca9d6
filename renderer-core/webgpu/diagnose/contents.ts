import type { FindingCode, ResourceReport, Stack } from '../../log/events.ts';
import type { Device } from '../track/device.ts';
import { nameOf, storageOf } from '../track/storage.ts';
import type { Attempt } from './attempt.ts';

/** Something that is wrong with a recovery, or may be. */
export interface Flaw {
  detail: string;
  /** Left out where it has its finding already, or deserves none. */
  code?: FindingCode;
  subject?: string | number;
  stack?: Stack;
  createdAt?: Stack;
}

function byShape<T extends { shape: string }>(objects: T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const object of objects) {
    const group = groups.get(object.shape) ?? [];
    group.push(object);
    groups.set(object.shape, group);
  }
  return groups;
}

/**
 * Holds the page's buffers and textures against those that it had. Labels often count up, so objects are matched by
 * shape: a shape has lost content if more of its objects are empty than before, and a command has read one of them.
 */
export function compareContents(device: Device, { baseline, read, fromBlankImage }: Attempt) {
  const present = byShape(storageOf(device));
  const flaws: Flaw[] = [];
  const doubts: Flaw[] = [];
  const rows: ResourceReport[] = [];

  for (const [shape, items] of byShape(baseline.items)) {
    const heirs = present.get(shape) ?? [];
    const filled = items.filter(({ origin }) => origin);
    const empty = heirs.filter((heir) => !heir.origin || (fromBlankImage.get(heir) && !heir.writes));
    const surplus = Math.min(filled.length, empty.length - (items.length - filled.length));
    const starved = empty.filter((heir) => read.has(heir)).slice(0, Math.max(0, surplus));
    // Those that the GPU made are the first suspects, unless it has made as many again.
    const madeByGpu = filled.filter(({ origin }) => origin === 'gpu');
    const notMadeAgain = madeByGpu.slice(heirs.filter(({ origin }) => origin === 'gpu').length);
    const missing = [...notMadeAgain, ...filled.filter(({ origin }) => origin === 'page')].slice(0, starved.length);

    for (const [index, heir] of starved.entries()) {
      const summary = heir.summary();
      const wasGpuMade = index < notMadeAgain.length;
      const why = heir.origin
        ? 'It was filled from a canvas that is blank since the crash.'
        : `Before the loss, ${wasGpuMade ? 'the GPU' : 'the page'} had filled it.`;
      flaws.push({
        code: wasGpuMade ? 'gpuContentLost' : 'readWhileEmpty',
        subject: summary.id,
        detail: `${nameOf(summary)} is read while empty. ${why}`,
        createdAt: summary.stack,
      });
    }
    for (const item of filled) {
      const { summary, origin, bound, copied, accumulates } = item;
      const about = { subject: summary.id, createdAt: summary.stack };
      const isGone = !heirs.length && origin === 'gpu' && bound && !copied;
      const hasRestarted = accumulates && !copied;
      if (hasRestarted) {
        const detail = `${nameOf(summary)} seems to have been built up over many frames, and was never read back.`;
        doubts.push({ ...about, code: 'accumulatedContentLost', detail });
      } else if (isGone) doubts.push({ detail: `${nameOf(summary)} was made on the GPU and has not been made again.` });
      if (isGone || hasRestarted || missing.includes(item)) rows.push({ ...summary, state: 'missing' });
      else if (heirs.length) rows.push({ ...summary, state: 'redrawn' });
    }
  }
  return { flaws, doubts, rows };
}
