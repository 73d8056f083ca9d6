import type { InstallOptions } from './api.ts';
import { installForExtension } from './everything.ts';
import { linkToParent } from './workers/link-to-parent.ts';
import { wrapWorkers } from './workers/wrap.ts';

// The build makes this whole script the body of `function thisScript(pageOptions)`. A page calls it with nothing, and
// hands its source to each worker, which calls it with the page's options.
declare const thisScript: (pageOptions: InstallOptions) => void;
declare const pageOptions: InstallOptions | undefined;

if (pageOptions) linkToParent(installForExtension(pageOptions));
else wrapWorkers(thisScript, () => installForExtension({}).settings);
