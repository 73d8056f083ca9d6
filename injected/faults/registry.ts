import type { Context } from '../../renderer-core/context.ts';
import type { Driver, Native } from '../../renderer-core/gl/driver.ts';
import type { Host, Observer } from '../../renderer-core/host.ts';
import type { Faults } from '../../renderer-core/log/events.ts';
import { memoryBudget } from './memory-budget.ts';
import { checkFaults } from './options.ts';

/** Given each method of a driver whenever it or the armed faults change. Returns a replacement, or nothing. */
export type DriverFault = (armed: Faults, context: Context, method: string, native: Native) => Native | undefined;

const DRIVER_FAULTS: DriverFault[] = [memoryBudget];

/** The faults that are armed in a realm. They sit on the driver, below the layer, and cost nothing while unarmed. */
export class FaultRegistry implements Observer {
  armed: Faults = {};
  private readonly originals = new WeakMap<Native, Native>();

  constructor(private readonly host: Host) {}

  arm(faults: Faults): void {
    this.armed = checkFaults(faults);
    for (const context of this.host.contexts()) {
      for (const gl of new Set([context.home, context.gl])) this.driverChanged(context, gl);
    }
    this.host.emit('faults', { armed: this.armed });
  }

  readonly driverChanged = (context: Context, gl: Driver): void => {
    for (const method in gl) {
      const original = this.originals.get(gl[method]) ?? gl[method];
      const faulty = DRIVER_FAULTS.reduce(
        (native, fault) => fault(this.armed, context, method, native) ?? native,
        original,
      );
      if (faulty !== original) this.originals.set(faulty, original);
      gl[method] = faulty;
    }
  };
}
