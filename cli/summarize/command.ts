import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { formatShare, plural } from '../../renderer-core/log/wording/format.ts';
import type { SummarizeRequest } from '../arguments.ts';
import { printable, printableJson } from '../report/printable.ts';
import { summaryPage } from './html.tsx';
import { summarize } from './summarize.ts';
import { summaryText } from './text.ts';
import { warnings } from './wording.ts';

/** A terminal gets one line that is rewritten; a CI log gets a new one now and then. A quick run gets none. */
function progressOnStderr() {
  const { stderr } = process;
  const [everyMs, erase, ending] = stderr.isTTY ? [200, '\r\x1b[K', ''] : [2000, '', '\n'];
  let shownAt = performance.now();
  return {
    show(reports: number, share: number | null): void {
      if (performance.now() - shownAt < everyMs) return;
      shownAt = performance.now();
      stderr.write(`${erase}Read ${plural(reports, 'report')}${share ? ` (${formatShare(share)})` : ''}...${ending}`);
    },
    clear: () => void stderr.write(erase),
  };
}

export async function runSummarize({ files, out, json }: SummarizeRequest): Promise<number> {
  const page = out && path.resolve(/\.html?$/i.test(out) ? out : path.join(out, 'summary.html'));
  if (page) mkdirSync(path.dirname(page), { recursive: true });

  const progress = progressOnStderr();
  const summary = await summarize(files, progress.show).finally(progress.clear);
  if (!summary.reports && !summary.logs) throw new Error(['No report was found.', ...warnings(summary)].join(' '));

  console.log(json ? printableJson(summary) : summaryText(summary));
  if (json) for (const warning of warnings(summary)) console.error(printable(warning));
  if (page) {
    writeFileSync(page, summaryPage(summary));
    (json ? console.error : console.log)(`\nPage: ${printable(page)}`);
  }
  return 0;
}
