// What names a device and its adapter, and which lost device a new one replaces.
import type { LossLabel } from '../../lifecycle/cycle.ts';
import type { GpuInfo, Stack } from '../../log/events.ts';
import { type Canvas, labelOfCanvas } from '../../platform/canvas.ts';
import { placeOf } from '../../platform/stack.ts';
import { timing } from '../../platform/timing.ts';

/** A device that other code asks for replaces a lost one only for this long after the loss. */
const REPLACED_WITHIN_MS = 15_000;
const MOST_AWAITED = 16;
const LONGEST_LABEL = 200;

export const DESTROY_CALLED = 'The page called destroy().';

export interface Identity {
  raw: GPUDevice;
  /** Where the page asked for it. */
  stack: Stack;
  readonly canvas: Canvas | undefined;
  readonly cycle: { lostAt: number } | null;
}

export const labelOfObject = ({ label }: { label: string }): string => label.slice(0, LONGEST_LABEL);

export const labelOfDevice = ({ canvas, raw }: Identity): string =>
  canvas ? labelOfCanvas(canvas) : labelOfObject(raw) || 'GPUDevice';

/** A device is named for its first canvas, for as long as that one is in the document. */
export const takesNameOf = ({ canvas: present }: Identity, canvas: Canvas): boolean =>
  present !== canvas && (!present || (present as HTMLCanvasElement).isConnected === false);

export function readAdapter({ info, limits, features }: GPUAdapter): GpuInfo {
  const { vendor = '', architecture = '', description } = info ?? {};
  const numbers: Record<string, number> = {};
  for (const name in limits) numbers[name] = limits[name as keyof GPUSupportedLimits] as number;
  return {
    vendor,
    renderer: description || `${vendor} ${architecture}`.trim(),
    limits: numbers,
    extensions: [...features].sort(),
  };
}

export const labelOfLoss = ({ reason, message }: GPUDeviceLostInfo): LossLabel =>
  reason === 'destroyed'
    ? { cause: 'deliberate', certain: true, evidence: [DESTROY_CALLED] }
    : { cause: 'unknown', certain: false, evidence: [`The browser said: ${message.slice(0, 1000)}`] };

/** `awaited` holds the lost devices that may yet be replaced, oldest first. The page need not hold them, so it does. */
export function awaitReplacement<D extends Identity>(awaited: D[], device: D): void {
  if (awaited.push(device) > MOST_AWAITED) awaited.shift();
}

/** Engines make a device just to see whether they can. It has no canvas, and their recovery leaves it aside. */
const leftAside = new WeakSet<GPUDevice>();

/** Takes out the one that a new device replaces: if possible, one from the same place and with the same label. */
export function takeReplaced<D extends Identity>(awaited: D[], { label }: GPUDevice, stack: Stack): D | undefined {
  const place = placeOf(stack.slice(0, 1));
  const alike = awaited.filter((device) => placeOf(device.stack.slice(0, 1)) === place);
  const recent = awaited.filter(
    ({ raw, cycle }) => !leftAside.has(raw) && cycle && timing.now() - cycle.lostAt < REPLACED_WITHIN_MS,
  );
  const rank = ({ raw, canvas }: D): number => (raw.label === label ? 0 : 2) + (canvas ? 0 : 1);
  const [device] = (alike.length ? alike : recent).sort((a, b) => rank(a) - rank(b));
  if (!device) return;
  awaited.splice(awaited.indexOf(device), 1);
  for (const { raw, canvas } of awaited) if (!canvas) leftAside.add(raw);
  return device;
}
