import { LEAST_DEVICE_LIMITS } from '../../log/device-limits.ts';
import type { Faults } from '../../log/events.ts';
import { refuse } from '../../platform/values.ts';
import { LIMITS } from '../gl/gpu-info.ts';

/** A test with what it asks for, or the rules for an object's fields. */
type Rule = [test: (value: never) => boolean, expected: string] | Fields;
interface Fields {
  [name: string]: Rule;
}

/** WebGL does not tell how many varyings a program uses, so that limit could be reported but not enforced. */
const ENFORCEABLE = /^MAX_(?!VARYING)/;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const flag: Rule = [(value) => typeof value === 'boolean', 'true or false'];
const whole = (least: number): Rule => [
  (value) => Number.isSafeInteger(value) && value >= least,
  `a whole number, ${least} or more`,
];
const isName = (value: unknown): boolean => typeof value === 'string' && value.length <= 256;

function check(path: string, value: unknown, rule: Rule): void {
  if (Array.isArray(rule)) {
    if (!rule[0](value as never)) refuse(`${path} must be ${rule[1]}`);
    return;
  }
  if (!value || typeof value !== 'object' || Array.isArray(value)) refuse(`${path} must be an object`);
  for (const [name, field] of Object.entries(value)) {
    if (!Object.hasOwn(rule, name)) refuse(`${path} has no ${name}, only ${Object.keys(rule).join(', ')}`);
    if (field !== undefined) check(`${path}.${name}`, field, rule[name]);
  }
}

/** Returns a copy, so that the caller cannot change what is armed. */
export function checkFaults(faults: Faults): Faults {
  check('faults', faults, {
    loseAtCall: whole(1),
    loseAtStartUp: flag,
    weakerGpu: {
      limits: Object.fromEntries([
        ...Object.entries(LEAST_DEVICE_LIMITS).map(([name, least]) => [name, whole(least)]),
        ...LIMITS.filter((name) => ENFORCEABLE.test(name)).map((name) => [
          name,
          whole(/COMBINED/.test(name) ? 8 : /SAMPLES|VERTEX_TEX/.test(name) ? 0 : 1),
        ]),
      ]),
      withoutExtensions: [(names: unknown[]) => Array.isArray(names) && names.every(isName), 'a list of names'],
    },
    deletesThrow: flag,
    memoryBudget: {
      bytes: whole(0),
      onExceeded: [(value) => value === 'error' || value === 'loss', "'error' or 'loss'"],
    },
  });
  const { memoryBudget } = faults;
  if (memoryBudget && (memoryBudget.bytes === undefined || !memoryBudget.onExceeded))
    refuse('faults.memoryBudget needs both bytes and onExceeded');
  return JSON.parse(JSON.stringify(faults, (_name, value) => (value === false ? undefined : value)));
}

export function checkSwitchOptions({ contextId, outageMs, repeat, restore }: SwitchOptions): void {
  check(
    'options',
    { contextId, outageMs, repeat, restore },
    {
      contextId: [isName, 'the id of a context'],
      outageMs: [
        (value) => typeof value === 'number' && value >= 0 && value <= LONGEST_TIMER_MS,
        `a number from 0 to ${LONGEST_TIMER_MS}`,
      ],
      repeat: whole(1),
      restore: flag,
    },
  );
  if (restore === false && (repeat ?? 1) > 1) refuse('a context that is never restored cannot be lost again');
}

export interface SwitchOptions {
  /** Default: every live context. */
  contextId?: string;
  /** Default 500. */
  outageMs?: number;
  /** Cycles in a row. Default 1. */
  repeat?: number;
  /** False: the restore never comes. */
  restore?: boolean;
}
