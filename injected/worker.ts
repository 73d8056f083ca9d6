import type { Vitals } from './api.ts';
import { installEverything } from './everything.ts';
import { linkToParent } from './workers/link-to-parent.ts';

const layer = installEverything();
// Shared code may bring this import into a page or a server, where there is no parent.
if ('DedicatedWorkerGlobalScope' in globalThis) linkToParent(layer);

/** The worker's layer. It protects, until the options of a page that has called `install()` arrive. */
export const vitals: Vitals = layer;
