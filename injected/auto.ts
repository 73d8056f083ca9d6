import type { Vitals } from './api.ts';
import { installEverything } from './everything.ts';

export const vitals: Vitals = installEverything();
