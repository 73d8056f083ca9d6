import type { Part } from '../install.ts';
import { ContextMonitor } from './contexts.ts';
import { DeviceMonitor } from './devices.ts';

export const MONITORED_CONTEXTS: Part<ContextMonitor> = {
  family: 'webgl',
  Watcher: ContextMonitor,
  features: [],
  depth: 0,
};

export const MONITORED_DEVICES: Part<DeviceMonitor> = {
  family: 'webgpu',
  Watcher: DeviceMonitor,
  features: [],
  depth: 0,
};
