import { LEAST_DEVICE_LIMITS } from '../../../renderer-core/log/device-limits.ts';
import type { Faults, GpuInfo } from '../../../renderer-core/log/events.ts';
import { MEGABYTE } from '../../../renderer-core/log/wording/format.ts';
import { Button, Checkbox } from '../ui/parts.tsx';
import { LIMIT_PREFIX, RANGES, rangeOfLimit } from './fault-form.ts';

const DEFAULT_BUDGET = 64 * MEGABYTE;
const DEFAULT_LIMITS = { MAX_TEXTURE_SIZE: 2048 };

/** The layer refuses the other limits, as it could not enforce them. */
const LOWERABLE = /^MAX_(?!VARYING)/;

/** The attributes of an input for that number. */
export function numberField(name: keyof typeof RANGES) {
  const range = RANGES[name];
  return { type: 'number', name, min: range.least, max: range.most, step: 'fractions' in range ? 'any' : 1 } as const;
}

export function BudgetFields({ budget }: { budget: Faults['memoryBudget'] }) {
  return (
    <>
      <label class="field">
        <input
          {...numberField('megabytes')}
          aria-label="Budget in MB"
          defaultValue={(budget?.bytes ?? DEFAULT_BUDGET) / MEGABYTE}
        />
        MB
      </label>
      <select name="onExceeded" aria-label="Past the budget">
        <option value="error">then allocations fail</option>
        <option
          value="loss"
          ref={(option) => {
            if (option) option.defaultSelected = budget?.onExceeded === 'loss';
          }}
        >
          then lose the context
        </option>
      </select>
    </>
  );
}

export function WeakerGpuFields({ gpu, weaker }: { gpu?: GpuInfo; weaker: Faults['weakerGpu'] }) {
  const actual = new Map(
    Object.entries(gpu?.limits ?? {}).filter(
      ([name]) => LOWERABLE.test(name) || Object.hasOwn(LEAST_DEVICE_LIMITS, name),
    ),
  );
  const lowered = new Map(
    Object.entries(weaker ? (weaker.limits ?? {}) : actual.has('maxBufferSize') ? {} : DEFAULT_LIMITS),
  );
  const without = weaker?.withoutExtensions ?? [];
  return (
    <details>
      <summary>Limits and extensions</summary>
      <div class="weaker-gpu">
        {[...new Set([...lowered.keys(), ...actual.keys()])].map((name) => (
          <label key={name} class="field">
            <input
              type="number"
              name={LIMIT_PREFIX + name}
              min={rangeOfLimit(name).least}
              placeholder={actual.get(name)?.toString()}
              defaultValue={lowered.get(name) ?? ''}
            />
            {name}
          </label>
        ))}
        {[...new Set([...without, ...(gpu?.extensions ?? [])])].map((name) => (
          <Checkbox key={name} name="without" value={name} defaultChecked={without.includes(name)}>
            Without {name}
          </Checkbox>
        ))}
      </div>
    </details>
  );
}

export function ArmButtons() {
  return (
    <>
      <Button type="submit">Arm</Button>
      <Button type="submit" name="reload" title="Reload the page with this armed before its first script">
        Arm and reload
      </Button>
    </>
  );
}
