import type { Faults } from '../../log/events.ts';
import type { Native } from '../../platform/values.ts';
import type { Driver } from '../gl/driver.ts';
import type { Call } from '../track/call.ts';
import type { Context } from '../track/context.ts';

/** Given each method of a driver whenever it or the armed faults change. Returns a replacement, or nothing. */
export type DriverFault = (
  armed: Faults,
  context: Context,
  call: Call,
  native: Native,
  gl: Driver,
) => Native | undefined;
