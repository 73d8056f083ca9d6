import { installForExtension } from './everything.ts';
import { linkToParent } from './workers/link-to-parent.ts';
import type { Terms } from './workers/protocol.ts';
import { wrapWorkers } from './workers/wrap.ts';

// The build makes this whole script the body of `function thisScript(pageTerms)`. A page calls it with nothing, and
// hands its source to each worker, which calls it with the page's options and faults.
declare const thisScript: (pageTerms: Terms) => void;
declare const pageTerms: Terms | undefined;

if (pageTerms) linkToParent(installForExtension(pageTerms[0]), pageTerms[2]);
else {
  wrapWorkers(thisScript, () => {
    const { settings, installedBy, faults } = installForExtension({});
    return [settings, installedBy, faults.armed];
  });
}
