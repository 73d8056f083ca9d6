import { exceptions } from '../../renderer-core/diagnosis/exceptions.ts';
import { causes } from '../../renderer-core/lifecycle/causes.ts';
import { protectedCalls } from '../../renderer-core/webgpu/calls/protection.ts';
import { recovery } from '../../renderer-core/webgpu/recover/recovery.ts';
import { tracking } from '../../renderer-core/webgpu/track/tracking.ts';
import type { Part } from '../install.ts';
import { DeviceHost } from './device-host.ts';

export const DEVICES: Part<DeviceHost> = {
  family: 'webgpu',
  Watcher: DeviceHost,
  // Each hook calls its features in this order.
  features: [protectedCalls, recovery, tracking, causes, exceptions],
};
