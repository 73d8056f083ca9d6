import type { Mode } from '../renderer-core/log/events.ts';
import { installForExtension } from './everything.ts';
import { faultsFromBeforeReload } from './transport/faults-across-reload.ts';
import { linkToRelay } from './transport/link.ts';

/** The build writes one script for each mode: no setting can be read before the page's first script. */
declare const SITE_MODE: Mode;

const install = () => installForExtension({ mode: SITE_MODE });

linkToRelay(install);
const faults = faultsFromBeforeReload();
if (faults) install().setFaults(faults);
