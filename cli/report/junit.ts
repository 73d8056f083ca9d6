import { FAULTS, type TargetResult } from '../check/result.ts';
import { printable } from './printable.ts';
import { accountOf, allowanceOf } from './text.ts';

/** XML has no way to write halves of surrogate pairs, U+FFFE or U+FFFF. */
const xmlText = (text: string): string =>
  text.replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd').replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);

function element(name: string, attributes: Record<string, string | number>, content: string): string {
  const list = Object.entries(attributes).map(([key, value]) => ` ${key}="${xmlText(printable(String(value)))}"`);
  return `<${name}${list.join('')}>${content}</${name}>\n`;
}

/** One case for each target, so that a dashboard's history of it does not depend on how many cycles ran. */
function testCase(result: TargetResult): string {
  const { target, fault, mode, verdict, reason, exitCode, durationMs, cycles } = result;
  const account = xmlText(cycles.length ? accountOf(result) : printable(reason));
  const problem = { type: verdict, message: allowanceOf(result) ?? reason };
  const outcome = exitCode
    ? element(exitCode === 1 ? 'failure' : 'error', problem, account)
    : element('system-out', {}, account);
  const name = `${target} survives a ${FAULTS[fault]} in ${mode} mode`;
  return element('testcase', { classname: 'gpu-vitals', name, time: durationMs / 1000 }, `\n${outcome}`);
}

export function junitXml(results: TargetResult[]): string {
  const withCode = (code: number) => results.filter(({ exitCode }) => exitCode === code).length;
  const totals = {
    name: 'gpu-vitals check',
    tests: results.length,
    failures: withCode(1),
    errors: withCode(2),
    time: results.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000,
  };
  const suite = element('testsuite', totals, `\n${results.map(testCase).join('')}`);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', totals, `\n${suite}`)}`;
}
