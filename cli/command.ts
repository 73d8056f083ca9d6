/** `gpu-vitals check`: each target in turn, then one account of them all. */
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { scrubText } from '../renderer-core/log/scrub.ts';
import type { CheckRequest } from './arguments.ts';
import { type CycleResult, FAULTS, type TargetResult, worstTarget } from './check/result.ts';
import { checkTarget } from './check-target.ts';
import { requireChromium } from './chromium.ts';
import { annotations } from './report/annotations.ts';
import { htmlReport } from './report/html.tsx';
import { junitXml } from './report/junit.ts';
import { printable } from './report/printable.ts';
import { cycleText, overviewText, resultJson, summaryText } from './report/text.ts';
import { Sandbox } from './sandbox.ts';

/** An earlier run's files must not pass for this one's. */
function clearOutput({ out, junit }: CheckRequest): void {
  mkdirSync(out, { recursive: true });
  const earlier = readdirSync(out).filter((name) => /^(report\.html|session-log(-\d+)?\.json)$/.test(name));
  for (const name of earlier) rmSync(path.join(out, name));
  if (!junit) return;
  mkdirSync(path.dirname(junit), { recursive: true });
  rmSync(junit, { force: true });
}

export async function runCheck(request: CheckRequest): Promise<number> {
  const { targets, out, junit, json } = request;
  const print = json ? console.error : console.log;
  const isSingle = targets.length === 1;
  clearOutput(request);
  const executablePath = requireChromium();
  const sandbox = new Sandbox(console.error);

  // Playwright answers these by closing the browser, which alone would only move on to the next target.
  let stopped = false;
  for (const signal of ['SIGTERM', 'SIGHUP']) {
    process.once(signal, () => {
      stopped = true;
    });
  }

  const results: TargetResult[] = [];
  for (const [index, target] of targets.entries()) {
    if (index) console.error('');
    const position = isSingle ? '' : ` (${index + 1} of ${targets.length})`;
    console.error(printable(`Opening ${scrubText(target)} in ${request.mode} mode${position}...`));
    const printed: CycleResult[] = [];
    const result = await checkTarget(target, request, {
      executablePath,
      sandbox,
      logFile: path.resolve(out, `session-log${isSingle ? '' : `-${index + 1}`}.json`),
      progress: {
        starting: (cycle) => console.error(`\nCycle ${cycle} of ${request.cycles}: ${FAULTS[request.fault]}...`),
        finished(cycle) {
          print(cycleText(cycle, printed));
          printed.push(cycle);
        },
      },
    });
    if (stopped) throw new Error('The command was ended.');
    results.push(result);
    if (result.cycles.length > 0) print(`\n${summaryText(result)}`);
    else console.error(printable(`Could not check. ${result.reason}`));
  }

  const files = { report: path.resolve(out, 'report.html'), junit: junit && path.resolve(junit) };
  writeFileSync(files.report, htmlReport(results));
  if (files.junit) writeFileSync(files.junit, junitXml(results));

  if (!isSingle) print(`\n${overviewText(results)}`);
  const written = [
    ['Report:', files.report],
    ...results.map(({ files }) => ['Log:', files.log]),
    ['JUnit:', files.junit],
  ];
  print(`\n${written.flatMap(([name = '', file]) => (file ? printable(`${name.padEnd(8)}${file}`) : [])).join('\n')}`);
  if (process.env.GITHUB_ACTIONS === 'true') for (const line of annotations(results)) print(line);

  const worst = worstTarget(results);
  const { formatVersion, verdict, reason, exitCode } = worst;
  const whole = isSingle ? worst : { formatVersion, verdict, reason, exitCode, targets: results };
  if (json)
    console.log(resultJson({ ...whole, sandbox: sandbox.isOn, files: { ...files, ...(isSingle && worst.files) } }));
  return exitCode;
}
