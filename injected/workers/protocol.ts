import type { VitalsEvent } from '../../renderer-core/log/events.ts';
import type { ContextInfo, InstallOptions } from '../api.ts';
import type { Installer } from '../layer.ts';

/**
 * A worker that has the layer broadcasts its name and URL on this channel. Whoever started a worker like that sends it
 * one message, which the layer there takes before any listener of the application; the rest goes through a private
 * port. So neither side's handlers see a message of ours, whether or not the other side has the layer.
 */
export const WORKERS = 'gpu-vitals:workers';

/** Comes with the port. */
export type Greeting = { [WORKERS]: [InstallOptions, Installer] };

export type Method = 'simulateGpuSwitch' | 'setFaults' | 'uniforms' | 'editProgram';
export type Call = [id: number, method: Method, args: unknown[]];

/** Null says that the worker has closed itself. */
export type Report = { contexts: ContextInfo[]; event?: VitalsEvent; id?: number; value?: unknown } | null;
