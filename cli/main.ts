#!/usr/bin/env node
import { version } from '../package.json';
import { readArguments } from './arguments.ts';
import { causeOf } from './check/errors.ts';
import { printable, printableJson } from './report/printable.ts';

const args = process.argv.slice(2);

/** Each command is loaded on demand, since Playwright takes a while to load. */
async function main(): Promise<number> {
  const request = readArguments(args);
  if (request.command === 'check') return (await import('./command.ts')).runCheck(request);
  if (request.command === 'summarize') return (await import('./summarize/command.ts')).runSummarize(request);
  console.log(request.command === 'help' ? request.text : version);
  return 0;
}

/** Reads the arguments by itself, so that bad ones are answered in JSON too. */
function giveUp(error: unknown): number {
  const reason = printable(causeOf(error));
  const [verb, result] =
    args.find((word) => word === 'check' || word === 'summarize') === 'summarize'
      ? ['summarize', { error: reason }]
      : ['check', { verdict: 'unknown', reason, exitCode: 2, cycles: [], findings: [] }];
  console.error(`Could not ${verb}. ${reason}`);
  if (args.includes('--json')) console.log(printableJson({ formatVersion: 1, ...result }));
  return 2;
}

// Node's own code for a crash is 1, which here would blame the page. Playwright ends its browser on exit.
process.on('uncaughtException', (error) => process.exit(giveUp(error)));
process.exitCode = await main().catch(giveUp);
