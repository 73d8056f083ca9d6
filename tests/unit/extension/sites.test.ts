import { expect, test } from 'vitest';
import { patternOf, siteIdOf } from '../../../extension/sites.ts';

test.each([
  ['https://user:secret@Example.com:8443/a?b#c', 'https://example.com/*'],
  ['http://[::1]:3000/', 'http://[::1]/*'],
  ['blob:https://example.com/5d1c', 'https://example.com/*'],
  ['file:///home/page.html', 'file:///*'],
])('%s is covered by %s', (url, pattern) => {
  expect(patternOf(siteIdOf(url))).toBe(pattern);
});

test.each(['chrome://gpu', 'about:blank', 'data:text/html,x', 'https://*/', 'https://*.com/', 'https://%2A/', ''])(
  '"%s" is no site that can be turned on',
  (url) => expect(siteIdOf(url)).toBeNull(),
);
