import { exceptionFindings, exceptions } from '../../renderer-core/diagnosis/exceptions.ts';
import { flatCanvases } from '../../renderer-core/flat/flats.ts';
import { causes } from '../../renderer-core/lifecycle/causes.ts';
import { memoryCleanUp } from '../../renderer-core/webgl/content/room/feature.ts';
import { recovery } from '../../renderer-core/webgl/recover/recovery.ts';
import type { Part } from '../install.ts';
import { PageHost } from './page-host.ts';
import { shortfalls } from './shortfalls.ts';

export const CONTEXTS: Part<PageHost> = {
  family: 'webgl',
  Watcher: PageHost,
  // Each hook calls its features in this order.
  features: [recovery, causes, flatCanvases, memoryCleanUp, exceptions, exceptionFindings, shortfalls],
};
