import { created } from '../../lifecycle/gpu.ts';
import { simulated } from '../../lifecycle/simulated.ts';
import type { EventPayloads, Faults } from '../../log/events.ts';
import { callerStack } from '../../platform/stack.ts';
import type { Native } from '../../platform/values.ts';
import { calling } from '../calls/hooks.ts';
import { callFor } from '../calls/table.ts';
import type { Driver } from '../gl/driver.ts';
import type { Call } from '../track/call.ts';
import { type Context, driverChanged } from '../track/context.ts';
import type { WebGlHost } from '../track/host.ts';
import type { DriverFault } from './driver-fault.ts';
import { isLive, loseContext } from './lose.ts';
import { memoryBudget } from './memory-budget.ts';
import { checkFaults } from './options.ts';
import { weakerGpu } from './weaker-gpu.ts';

const deletesThrow: DriverFault = (armed, _context, { name, role }, native) =>
  armed.deletesThrow && role === 'delete'
    ? (...args) => {
        if (args[0]) throw new Error(`${name} failed: GPU Vitals is simulating deletes that throw.`);
        return native(...args);
      }
    : undefined;

const DRIVER_FAULTS: DriverFault[] = [weakerGpu, deletesThrow, memoryBudget];

/** The faults that are armed in a realm. They sit on the driver, below the layer, and cost nothing while unarmed. */
export class FaultRegistry {
  armed: Faults = {};
  private readonly originals = new WeakMap<Native, Native>();
  /** Each context's calls since `loseAtCall` was armed. */
  private calls = new WeakMap<Context, number>();

  constructor(
    private readonly host: WebGlHost,
    private readonly armOtherApi: (faults: Faults) => void,
  ) {
    created.on(host, this.created);
    calling.on(host, this.call);
    driverChanged.on(host, this.driverChanged);
  }

  arm(faults: Faults, note?: Pick<EventPayloads['faults'], 'dueAtLoad'>): void {
    this.armed = checkFaults(faults);
    this.calls = new WeakMap();

    for (const context of this.host.contexts()) {
      context.fast.hold('loseAtCall', !!this.armed.loseAtCall);
      for (const gl of new Set([context.home, context.gl])) this.driverChanged(context, gl);
    }
    this.armOtherApi(this.armed);
    this.host.emit('faults', { armed: this.armed, ...note });
  }

  private readonly created = (context: Context): void => {
    context.fast.hold('loseAtCall', !!this.armed.loseAtCall);
    if (this.armed.loseAtStartUp) loseContext(context, simulated('A loss during start-up was simulated.'));
  };

  private readonly call = (context: Context, { name, role }: Call): void => {
    const { loseAtCall } = this.armed;

    if (!loseAtCall || role === 'accessor' || !isLive(context)) return;
    const count = (this.calls.get(context) ?? 0) + 1;
    this.calls.set(context, count);
    if (count < loseAtCall) return;
    this.arm({ ...this.armed, loseAtCall: undefined });
    loseContext(context, { ...simulated(`A loss was simulated at call ${count}, ${name}.`), stack: callerStack() });
  };

  private readonly driverChanged = (context: Context, gl: Driver): void => {
    for (const method in gl) {
      const original = this.originals.get(gl[method]) ?? gl[method];
      const call = callFor(method);
      const faulty = DRIVER_FAULTS.reduce(
        (native, fault) => fault(this.armed, context, call, native, gl) ?? native,
        original,
      );
      if (faulty !== original) this.originals.set(faulty, original);
      gl[method] = faulty;
    }
  };
}
