/** Turns the fault forms' fields into commands. The browser has checked each field's range before a submit. */
import type { SwitchOptions } from '../../../injected/api.ts';
import type { Faults } from '../../../renderer-core/log/events.ts';
import { MEGABYTE } from '../../../renderer-core/log/wording/format.ts';

export const LIMIT_PREFIX = 'limit:';

/** A submit handler that passes on the form's fields, among them the name of the button that was pressed. */
export const onFields = (handle: (fields: FormData) => void) => (event: SubmitEvent) => {
  event.preventDefault();
  handle(new FormData(event.currentTarget as HTMLFormElement, event.submitter));
};

export function readSwitchOptions(fields: FormData): SwitchOptions {
  const restore = !fields.has('neverRestore');
  return {
    contextId: String(fields.get('contextId')) || undefined,
    outageMs: Number(fields.get('outageMs')),
    repeat: restore ? Number(fields.get('repeat')) : 1,
    restore,
  };
}

export function readBudget(fields: FormData): Faults['memoryBudget'] {
  return {
    bytes: Math.round(Number(fields.get('megabytes')) * MEGABYTE),
    onExceeded: fields.get('onExceeded') === 'loss' ? 'loss' : 'error',
  };
}

function readWeakerGpu(fields: FormData): Faults['weakerGpu'] {
  const lowered = [...fields].filter(([name, value]) => name.startsWith(LIMIT_PREFIX) && value !== '');
  return {
    limits: Object.fromEntries(lowered.map(([name, value]) => [name.slice(LIMIT_PREFIX.length), Number(value)])),
    withoutExtensions: fields.getAll('without').map(String),
  };
}

export function readFaults(fields: FormData): Faults {
  return {
    ...(fields.has('loseAtCall') && { loseAtCall: Number(fields.get('call')) }),
    ...(fields.has('loseAtStartUp') && { loseAtStartUp: true }),
    ...(fields.has('weakerGpu') && { weakerGpu: readWeakerGpu(fields) }),
    ...(fields.has('deletesThrow') && { deletesThrow: true }),
    ...(fields.has('memoryBudget') && { memoryBudget: readBudget(fields) }),
  };
}
