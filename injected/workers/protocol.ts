import type { Faults, VitalsEvent } from '../../renderer-core/log/events.ts';
import type { ContextInfo, InstallOptions } from '../api.ts';
import type { Installer } from '../layer.ts';

/**
 * A worker that has the layer broadcasts its name and URL on this channel. Whoever started a worker like that sends it
 * one message, which the layer there takes before any listener of the application; the rest goes through a private
 * port. So neither side's handlers see a message of ours, whether or not the other side has the layer.
 */
export const WORKERS = 'gpu-vitals:workers';

/** What a worker takes from whoever started it. */
export type Terms = [InstallOptions, Installer, Faults?];

/** Comes with the port. */
export type Greeting = { [WORKERS]: Terms };

/**
 * The greeting comes after a worker's start-up, and only its name can be read before. So while faults are armed, the
 * name is followed by this and the terms, which the layer there takes off before the application runs.
 */
export const TERMS_IN_NAME = ` ${WORKERS} `;

export type Method = 'simulateGpuSwitch' | 'stopGpuSwitch' | 'setFaults' | 'uniforms' | 'editProgram';
export type Call = [id: number, method: Method, args: unknown[]];

/** Null says that the worker has closed itself. */
export type Report = { contexts: ContextInfo[]; event?: VitalsEvent; id?: number; value?: unknown } | null;
