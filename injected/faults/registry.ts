import type { Call } from '../../renderer-core/calls/call.ts';
import type { Context } from '../../renderer-core/context.ts';
import type { Driver, Native } from '../../renderer-core/gl/driver.ts';
import type { Host, Observer } from '../../renderer-core/host.ts';
import type { Faults } from '../../renderer-core/log/events.ts';
import { callerStack } from '../../renderer-core/stack.ts';
import { isLive, loseContext, simulated } from './lose.ts';
import { memoryBudget } from './memory-budget.ts';
import { checkFaults } from './options.ts';
import { weakerGpu } from './weaker-gpu.ts';

/** Given each method of a driver whenever it or the armed faults change. Returns a replacement, or nothing. */
export type DriverFault = (
  armed: Faults,
  context: Context,
  method: string,
  native: Native,
  gl: Driver,
) => Native | undefined;

const deletesThrow: DriverFault = (armed, _context, method, native) =>
  armed.deletesThrow && /^delete/.test(method)
    ? (...args) => {
        if (args[0]) throw new Error(`${method} failed: GPU Vitals is simulating deletes that throw.`);
        return native(...args);
      }
    : undefined;

const DRIVER_FAULTS: DriverFault[] = [weakerGpu, deletesThrow, memoryBudget];

/** The faults that are armed in a realm. They sit on the driver, below the layer, and cost nothing while unarmed. */
export class FaultRegistry implements Observer {
  armed: Faults = {};
  private readonly originals = new WeakMap<Native, Native>();
  /** Each context's calls since `loseAtCall` was armed. */
  private calls = new WeakMap<Context, number>();

  constructor(private readonly host: Host) {}

  arm(faults: Faults): void {
    this.armed = checkFaults(faults);
    this.calls = new WeakMap();
    this.host.everyCall = !!this.armed.loseAtCall;
    for (const context of this.host.contexts()) {
      context.refreshFastPaths();
      for (const gl of new Set([context.home, context.gl])) this.driverChanged(context, gl);
    }
    this.host.emit('faults', { armed: this.armed });
  }

  readonly created = (context: Context): void => {
    if (this.armed.loseAtStartUp) loseContext(context, simulated('A loss during start-up was simulated.'));
  };

  readonly call = (context: Context, { name }: Call): void => {
    const { loseAtCall } = this.armed;
    // Accessors, such as `drawingBufferWidth`, have a space in their name and are not calls.
    if (!loseAtCall || name.includes(' ') || !isLive(context)) return;
    const count = (this.calls.get(context) ?? 0) + 1;
    this.calls.set(context, count);
    if (count < loseAtCall) return;
    this.arm({ ...this.armed, loseAtCall: undefined });
    loseContext(context, { ...simulated(`A loss was simulated at call ${count}, ${name}.`), stack: callerStack() });
  };

  readonly driverChanged = (context: Context, gl: Driver): void => {
    for (const method in gl) {
      const original = this.originals.get(gl[method]) ?? gl[method];
      const faulty = DRIVER_FAULTS.reduce(
        (native, fault) => fault(this.armed, context, method, native, gl) ?? native,
        original,
      );
      if (faulty !== original) this.originals.set(faulty, original);
      gl[method] = faulty;
    }
  };
}
