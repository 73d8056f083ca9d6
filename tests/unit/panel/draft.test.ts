import { expect, test } from 'vitest';
import { createRun } from '../../../extension/panel/run.ts';
import { afterAnswer, afterTyping, NO_DRAFT, viewOf } from '../../../extension/panel/shaders/draft.ts';
import { lastFinalLoss, linkName, programState } from '../../../extension/panel/shaders/program-state.ts';
import { sample, story } from '../log/samples.ts';

const linkOf = (fragment, fields) =>
  sample('program', {
    shaders: Object.entries({ vertex: 'v', fragment }).map(([stage, source]) => ({
      stage,
      source,
      compiled: true,
      log: '',
    })),
    linkCount: 1,
    ...fields,
  });
const own = linkOf('own');
const mine = { vertex: 'v', fragment: 'mine' };
const typed = afterTyping(NO_DRAFT, own, { fragment: 'mine' });
const accepted = afterAnswer(typed, own, mine, { ok: true });

test('typing is unapplied until the page accepts it, even before the page reports it', () => {
  expect(viewOf(typed, own)).toMatchObject({ shown: mine, unapplied: true, edited: false });
  for (const link of [own, linkOf('mine', { edited: true })]) {
    expect(viewOf(accepted, link)).toMatchObject({ shown: mine, unapplied: false, edited: true });
  }
});

test("after the page links again, its source is shown and the user's edit is offered", () => {
  const view = viewOf(accepted, linkOf('new', { linkCount: 2 }));
  expect(view).toMatchObject({ shown: { fragment: 'new' }, edited: false, unapplied: false, displaced: mine });
});

test('typing that was not sent outlives both an answer and a new link', () => {
  const draft = afterAnswer(afterTyping(typed, own, { fragment: 'more' }), own, mine, { ok: true });
  expect(viewOf(draft, linkOf('new', { linkCount: 2 }))).toMatchObject({
    shown: { fragment: 'more' },
    unapplied: true,
  });
});

test('an error belongs to the text that was refused', () => {
  const refused = afterAnswer(typed, own, mine, { ok: false, stage: 'fragment', log: 'ERROR: 0:1: no' });
  const errors = (draft) => ['vertex', 'fragment'].map((stage) => viewOf(draft, own).problemsIn(stage).length);
  const corrected = afterTyping(refused, own, { fragment: 'better' });
  expect([refused, corrected, afterTyping(corrected, own, mine)].map(errors)).toEqual([
    [0, 1],
    [0, 0],
    [0, 1],
  ]);
});

test('a source with CRLF is not taken for an edit', () => {
  const link = linkOf('a\r\nb');
  expect(viewOf(afterTyping(NO_DRAFT, link, { fragment: 'a\nb' }), link).unapplied).toBe(false);
});

test.each([
  ['layer', ['linked', 'linked']],
  ['page', ['lost', 'linked']],
])('after a recovery by the %s, programs from before and after are %j', (recoveredBy, expected) => {
  const events = story(
    ['program'],
    ['contextLost'],
    ['contextRestored', { recoveredBy }],
    ['program', { programId: 2 }],
  );
  const programs = createRun({ id: '', url: '', startedAt: 0 }, events).programs.value;
  expect(programs.map((program) => programState(program, lastFinalLoss(program.context)))).toEqual(expected);
});

test('a program without a name takes the type that three.js defines', () => {
  const source = '#define SHADER_TYPE MeshBasicMaterial\n#define SHADER_NAME \n';
  const links = [linkOf(source, { name: 'sky' }), linkOf(source, { name: '' }), linkOf('', { name: '' })];
  expect(links.map(linkName)).toEqual(['sky', 'MeshBasicMaterial 1', 'Program 1']);
});
