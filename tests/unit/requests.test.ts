import { expect, test } from 'vitest';
import { Requests } from '../../renderer-core/platform/requests.ts';

function setUp() {
  const requests = new Requests();
  const replies = [];
  const ask = (name, peer) => requests.open((reply) => replies.push([name, reply]), peer);
  return { requests, replies, ask };
}

test('each reply reaches its own request, in whatever order they come', () => {
  const { requests, replies, ask } = setUp();
  const [first, second] = [ask('first'), ask('second')];
  requests.settle(second, 'b');
  requests.settle(first, 'a');
  expect(replies).toEqual([
    ['second', 'b'],
    ['first', 'a'],
  ]);
});

test('a repeated reply reaches neither its own request nor a later one', () => {
  const { requests, replies, ask } = setUp();
  const id = ask('first');
  requests.settle(id, 'a');
  ask('second');
  requests.settle(id, 'again');
  expect(replies).toEqual([['first', 'a']]);
});

test('a reply with an id that was never given out is ignored', () => {
  const { requests, replies, ask } = setUp();
  const id = ask('first');
  for (const wrong of [undefined, null, id + 1, `${id}`, '__proto__']) requests.settle(wrong, 'a');
  expect(replies).toEqual([]);
});

test('when a peer goes, its requests get nothing and the others go on waiting', () => {
  const { requests, replies, ask } = setUp();
  const [toWorker, toPage] = [ask('worker', 'worker-1'), ask('page')];
  requests.abandon('worker-1');
  requests.settle(toWorker, 'late');
  expect(replies).toEqual([['worker', undefined]]);
  requests.abandon();
  requests.settle(toPage, 'late');
  expect(replies.slice(1)).toEqual([['page', undefined]]);
});
