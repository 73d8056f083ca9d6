#!/usr/bin/env node
import { version } from '../package.json';
import type { Verdict } from '../renderer-core/log/events.ts';
import { scrubText } from '../renderer-core/log/scrub.ts';
import { readArguments, USAGE } from './arguments.ts';
import { causeOf } from './check/errors.ts';
import { FAULTS } from './check/result.ts';
import { checkTarget } from './command.ts';
import { cycleText, printable, resultJson, summaryText } from './report/text.ts';

const EXIT_CODES: Record<Verdict, number> = { recovered: 0, partly: 1, failed: 1, unknown: 2 };

const args = process.argv.slice(2);
// Read apart from the rest, so that bad arguments are answered in JSON too.
const json = args.includes('--json');
const print = json ? console.error : console.log;

async function main(): Promise<number> {
  const request = readArguments(args);
  if (typeof request === 'string') {
    console.log(request === 'help' ? USAGE : version);
    return 0;
  }
  console.error(printable(`Opening ${scrubText(request.target)} in ${request.mode} mode...`));
  const result = await checkTarget(request, {
    starting: (cycle) => console.error(`\nCycle ${cycle} of ${request.cycles}: ${FAULTS[request.fault]}...`),
    finished: (cycle) => print(cycleText(cycle)),
  });
  print(`\n${summaryText(result)}\n\nReport: ${result.files.report}\nLog:    ${result.files.log}`);
  if (json) console.log(resultJson(result));
  return EXIT_CODES[result.verdict];
}

function giveUp(error: unknown): number {
  const reason = printable(causeOf(error));
  console.error(`Could not check. ${reason}`);
  if (json) console.log(resultJson({ formatVersion: 1, verdict: 'unknown', reason, cycles: [], findings: [] }));
  return EXIT_CODES.unknown;
}

// Node's own code for a crash is 1, which here would blame the page. Playwright ends its browser on exit.
process.on('uncaughtException', (error) => process.exit(giveUp(error)));
process.exitCode = await main().catch(giveUp);
