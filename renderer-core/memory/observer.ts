import type { Context } from '../context.ts';
import type { Observer } from '../host.ts';
import { drainErrors } from '../probe.ts';
import { trim } from './clean-up.ts';
import { explainLoss, foldError, reportFolded } from './incidents.ts';
import { notePresence, reportCollected, watchForDetaching } from './leaks.ts';
import { feedStarved } from './repair.ts';
import { noteChange, noteSampleCount, reportIfChanged } from './reports.ts';

function beginLife(context: Context): void {
  noteChange(context, 'resized');
  watchForDetaching(context);
}

/** Follows each context's memory: figures, leaks, incidents and the clean-up between frames. */
export const memoryObserver: Observer = {
  created(context) {
    noteSampleCount(context);
    beginLife(context);
  },
  restored: beginLife,
  resized: (context) => noteChange(context, 'resized'),
  allocated(context, _resource, growth) {
    if (growth) noteChange(context, 'relist');
  },
  freed(context, { entry }) {
    if (entry.bytes) noteChange(context, 'relist');
  },
  collected(context, entry) {
    if (entry.bytes) noteChange(context, 'relist');
    reportCollected(context, entry);
  },
  frameEnded: notePresence,
  error: foldError,
  lost(context, cycle) {
    explainLoss(context, cycle);
    context.memory.starved.clear();
    noteChange(context, 'resized');
  },
  revealed: (context) => noteChange(context, 'relist'),
  tick(context, idle) {
    if (context.phase === 'live') {
      if (context.memory.starved.size) feedStarved(context, idle, drainErrors);
      trim(context, idle);
    }
    reportFolded(context, idle);
    reportIfChanged(context, idle);
  },
};
