import type { Mode } from '../renderer-core/log/events.ts';
import { installForExtension } from './everything.ts';
import { armAtStart } from './transport/faults-at-start.ts';
import { linkToRelay } from './transport/link.ts';

/** The build writes one script for each mode: no setting can be read before the page's first script. */
declare const SITE_MODE: Mode;

const install = () => installForExtension({ mode: SITE_MODE });

linkToRelay(install);
armAtStart(install());
