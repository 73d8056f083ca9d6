import { afterEach, expect, test, vi } from 'vitest';
import { readArguments } from '../../../cli/arguments.ts';
import { exitCodeOf, worstTarget } from '../../../cli/check/result.ts';
import { isSamePage } from '../../../cli/redirects.ts';
import { annotations } from '../../../cli/report/annotations.ts';
import { htmlReport } from '../../../cli/report/html.tsx';
import { junitXml } from '../../../cli/report/junit.ts';
import { accountOf, cycleText, overviewText, resultJson } from '../../../cli/report/text.ts';
import { Sandbox } from '../../../cli/sandbox.ts';

afterEach(() => vi.unstubAllEnvs());

const cycle = (verdict, fields) => ({
  cycle: 1,
  verdict,
  reason: 'Why.',
  contexts: [],
  canvases: [],
  findings: [],
  exceptions: [],
  ...fields,
});
const target = (verdict, exitCode, fields) => ({
  target: 'dist',
  mode: 'observe',
  fault: 'crash',
  verdict,
  reason: 'Why.',
  exitCode,
  durationMs: 1500,
  cycles: [cycle(verdict)],
  findings: [],
  ...fields,
});
const finding = (fields) => ({
  severity: 'error',
  title: 'Stale',
  detail: 'Old.',
  advice: 'Remake it.',
  count: 1,
  ...fields,
});

test('allowing a partial recovery lets through neither a failure nor a doubt', () => {
  const codeOf = (verdict, ...cycles) => exitCodeOf({ verdict, cycles }, true);
  expect(exitCodeOf({ verdict: 'partly', cycles: [cycle('partly')] }, false)).toBe(1);
  expect(codeOf('partly', cycle('partly'), cycle('recovered'))).toBe(0);
  expect(codeOf('failed', cycle('partly'), cycle('failed'))).toBe(1);
  expect(codeOf('partly', cycle('partly'), cycle('unknown'))).toBe(2);
  expect(codeOf('partly', cycle('partly', { undecided: 'A worker.' }))).toBe(2);
});

test('the highest exit code stands, in any order', () => {
  const results = [target('recovered', 0), target('partly', 1), target('failed', 1), target('unknown', 2)];
  expect([1, 2, 3, 4].map((count) => worstTarget(results.slice(0, count)))).toEqual(results);
  expect(worstTarget(results.toReversed())).toBe(results[3]);
});

test.for([
  ['http://a.test/viewer', 'https://www.a.test/viewer/?lang=en#12/3.4/5.6', true],
  ['http://a.test/docs/index.html', 'http://a.test/docs', true],
  ['http://a.test/viewer.html', 'http://a.test/viewer', true],
  ['http://a.test/', 'http://a.test/#/', true],
  ['http://a.test/#/map', 'http://a.test/#/map/12/3', true],
  ['http://a.test/', 'http://a.test/login', false],
  ['http://a.test/app', 'http://a.test/app/login', false],
  ['http://a.test/#/map', 'http://a.test/#/login', false],
  ['http://a.test/', 'http://sso.a.test/', false],
  ['http://a.test:3000/', 'http://a.test:4000/', false],
])('%s and %s are one page: %s', ([wanted, reached, same]) => expect(isSamePage(wanted, reached)).toBe(same));

test.for([
  ['check a --viewport 800', '--viewport must be like 1280x720'],
  ['check a --viewport 9000x10', 'at most 8192'],
  ['check a --allow failed', '--allow must be one of partly, redirect'],
  ['check a --header hunter2', /^--header number 1 must be like "Name: value", on one line\.$/],
  ['check a --storage-state absent.json', 'cannot read "absent.json"'],
  ['check a --storage-state package.json', "is not what Playwright's storageState() saves"],
  ['check', 'Give a page'],
  ['summarize', 'Give a file'],
  ['summarize a --cycles 2', '--cycles'],
  ['summarise a', 'The commands are'],
])('"%s" is refused', ([line, reason]) => expect(() => readArguments(line.split(' '))).toThrow(reason));

test('JUnit tells a failure from an error, and passes what was allowed', () => {
  const xml = junitXml([target('partly', 0), target('failed', 1), target('unknown', 2, { cycles: [] })]);
  expect(xml).toContain('<testsuite name="gpu-vitals check" tests="3" failures="1" errors="1" time="4.5">');
  expect(xml.match(/<(system-out|failure|error)\b/g)).toEqual(['<system-out', '<failure', '<error']);
});

test('an annotation names the file from the root of the repository, once for all cycles', () => {
  vi.stubEnv('GITHUB_WORKSPACE', process.cwd().replace(/[^/]+$/, ''));
  const findings = [finding({ source: { file: 'src/a,b.ts', line: 7, column: 3 } })];
  const cycles = [cycle('failed', { findings }), cycle('failed', { findings })];
  expect(annotations([target('failed', 1, { cycles }), target('recovered', 0)])).toEqual([
    '::error title=GPU Vitals%3A Not recovered::dist: Why.',
    `::error file=${process.cwd().split('/').at(-1)}/src/a%2Cb.ts,line=7,col=3,title=Stale::dist: Old. Remake it.`,
  ]);
  expect(annotations([target('partly', 0, { cycles })]).join()).not.toContain('::error');
});

test('a fix is labelled and given once, however many cycles and objects need it', () => {
  const stale = (id, location) => finding({ detail: `The buffer #${id} is old.`, location });
  const contexts = () => ['a', 'b'].map((label) => ({ label, verdict: 'failed', advice: 'Keep fewer.' }));
  const cycles = [1, 2, 3].map((number) =>
    cycle('failed', {
      cycle: number,
      contexts: contexts(),
      findings: [stale(number, 'a.js:1'), stale(number + 10, 'b.js:2')],
    }),
  );
  const result = target('failed', 1, { cycles });
  for (const output of [accountOf(result), htmlReport([result]).replace(/<[^>]+>/g, '')]) {
    expect(output.match(/Fix: [\w ]+\./g).sort()).toEqual(['Fix: Keep fewer.', 'Fix: Remake it.']);
    expect(output.match(/\w\.js:\d/g)).toEqual(['a.js:1', 'b.js:2']);
  }
});

test("a page's text stays text in every output", () => {
  const text = '\n::error::%0A\x1b[2J\x9b##[error]##vso[task.x]<b>]]>"&\u202e\ud800';
  const exceptions = [{ message: text, count: 2, stack: [text] }];
  const findings = [finding({ detail: text, location: text, createdAt: text })];
  const result = target('failed', 1, {
    target: text,
    reason: text,
    cycles: [cycle('failed', { findings, exceptions })],
  });
  const steering = /##\w*\[|\p{Bidi_Control}|[^\P{Cc}\n]/u;

  for (const output of [cycleText(result.cycles[0]), overviewText([result]), resultJson(result), junitXml([result])]) {
    expect(output).not.toMatch(steering);
    expect(output).not.toMatch(/^\s*::/m);
  }
  expect(JSON.parse(resultJson(result)).reason).toBe(text);
  for (const line of annotations([result])) expect(line).not.toMatch(/\n|%0A|##\w*\[/);
  expect(junitXml([result])).not.toMatch(/<b>|\]\]>|&(?!#\d+;)|\p{Cs}/u);
  expect(htmlReport([result, result])).not.toContain('<b>');
});

test.for([
  ['is on where it can run', false, undefined, [true, true], []],
  ['is off under root, which is said once', true, undefined, [false, false], ['as root']],
  ['is off where it does not start', false, 'No usable sandbox!', [true, false, false], ['does not let it start']],
])('the sandbox %s', async ([, isRoot, refusal, expectedTries, expectedNotices]) => {
  const [tries, notices] = [[], []];
  const sandbox = new Sandbox((notice) => notices.push(notice), isRoot);
  const start = async (on) => {
    tries.push(on);
    if (on && refusal) throw new Error(refusal);
  };
  await sandbox.launch(start);
  await sandbox.launch(start);
  expect(tries).toEqual(expectedTries);
  expect(notices).toEqual(expectedNotices.map((text) => expect.stringContaining(text)));
});

test('another failure to start does not turn the sandbox off', async () => {
  const sandbox = new Sandbox(() => {}, false);
  await expect(sandbox.launch(() => Promise.reject(new Error('Missing X server')))).rejects.toThrow('X server');
  expect(sandbox.isOn).toBe(true);
});
