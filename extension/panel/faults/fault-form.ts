/** Turns the fault forms' fields into commands. A value that the page would refuse, or that changes nothing, throws. */
import type { SwitchOptions } from '../../../injected/api.ts';
import { LEAST_DEVICE_LIMITS } from '../../../renderer-core/log/device-limits.ts';
import type { Faults, GpuInfo } from '../../../renderer-core/log/events.ts';
import { formatCount, MEGABYTE } from '../../../renderer-core/log/wording/format.ts';

export const LIMIT_PREFIX = 'limit:';

/** A submit handler that passes on the form's fields, among them the name of the button that was pressed. */
export const onFields = (handle: (fields: FormData) => void) => (event: SubmitEvent) => {
  event.preventDefault();
  handle(new FormData(event.currentTarget as HTMLFormElement, event.submitter));
};

interface Range {
  label: string;
  least: number;
  most: number;
  fractions?: boolean;
}

export const RANGES = {
  outageMs: { label: 'The outage', least: 0, most: 600_000 },
  repeat: { label: 'Repeat', least: 1, most: 1000 },
  call: { label: 'The call to lose at', least: 1, most: 1e9 },
  megabytes: { label: 'The budget in MB', least: 0, most: 1e6, fractions: true },
} satisfies Record<string, Range>;

/** `actual` is this GPU's value, if it is known. */
export function rangeOfLimit(name: string, actual = 2 ** 31): Range {
  if (Object.hasOwn(LEAST_DEVICE_LIMITS, name))
    return { label: name, least: LEAST_DEVICE_LIMITS[name], most: actual - 1 };
  const least = /COMBINED/.test(name) ? 8 : /SAMPLES|VERTEX_TEX/.test(name) ? 0 : 1;
  return { label: name, least, most: actual - 1 };
}

function checked(text: unknown, { label, least, most, fractions }: Range): number {
  const value = text === '' ? Number.NaN : Number(text);
  if (value >= least && value <= most && (fractions || Number.isInteger(value))) return value;
  if (most < least) throw new Error(`${label} cannot be lower than it is on this GPU.`);
  const kind = fractions ? 'a number' : 'a whole number';
  throw new Error(`${label} must be ${kind} from ${formatCount(least)} to ${formatCount(most)}.`);
}

const numberIn = (fields: FormData, name: keyof typeof RANGES) => checked(fields.get(name) ?? '', RANGES[name]);

export function readSwitchOptions(fields: FormData): SwitchOptions {
  if (fields.has('neverRestore')) return { restore: false };
  return { outageMs: numberIn(fields, 'outageMs'), repeat: numberIn(fields, 'repeat') };
}

export function readBudget(fields: FormData): Faults['memoryBudget'] {
  return {
    bytes: Math.round(numberIn(fields, 'megabytes') * MEGABYTE),
    onExceeded: fields.get('onExceeded') === 'loss' ? 'loss' : 'error',
  };
}

function readWeakerGpu(fields: FormData, gpu?: GpuInfo): Faults['weakerGpu'] {
  const limits = [...fields].flatMap(([field, text]) => {
    const name = field.slice(LIMIT_PREFIX.length);
    if (!field.startsWith(LIMIT_PREFIX) || text === '') return [];
    return [[name, checked(text, rangeOfLimit(name, gpu?.limits[name]))]];
  });
  const withoutExtensions = fields.getAll('without').map(String);
  if (limits.length + withoutExtensions.length === 0) {
    throw new Error('A weaker GPU needs a lower limit or an extension to go without. See Limits and extensions.');
  }
  return { limits: Object.fromEntries(limits), withoutExtensions };
}

/** Only the fields of a ticked fault are read. */
export function readFaults(fields: FormData, gpu?: GpuInfo): Faults {
  const faults = {
    ...(fields.has('loseAtCall') && { loseAtCall: numberIn(fields, 'call') }),
    ...(fields.has('loseAtStartUp') && { loseAtStartUp: true }),
    ...(fields.has('weakerGpu') && { weakerGpu: readWeakerGpu(fields, gpu) }),
    ...(fields.has('deletesThrow') && { deletesThrow: true }),
    ...(fields.has('memoryBudget') && { memoryBudget: readBudget(fields) }),
  };
  if (Object.keys(faults).length === 0) throw new Error('Tick a fault to arm.');
  return faults;
}
