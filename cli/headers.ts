import type { Browser } from 'playwright-core';

/** The extra headers that a URL may be sent. */
export type HeadersFor = (url: string) => Record<string, string>;

/**
 * Adds headers to the browser's requests to the target's origin. Playwright's own ways would also send them to third
 * parties, or on along a redirect.
 */
export async function addHeaders(browser: Browser, target: string, extra: Record<string, string>): Promise<HeadersFor> {
  const { origin } = new URL(target);
  const headersFor: HeadersFor = (url) => (new URL(url).origin === origin ? extra : {});
  if (Object.keys(extra).length === 0) return headersFor;

  const session = await browser.newBrowserCDPSession();
  session.on('Fetch.requestPaused', ({ requestId, request }) => {
    const added = headersFor(request.url);
    const kept = Object.entries(request.headers).filter(([name]) => !Object.hasOwn(added, name.toLowerCase()));
    const headers = [...kept, ...Object.entries(added)].map(([name, value]) => ({ name, value }));
    // The browser refuses some headers, such as Host, and a request may be cancelled meanwhile.
    session
      .send('Fetch.continueRequest', { requestId, headers })
      .catch(() => session.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' }))
      .catch(() => {});
  });
  await session.send('Fetch.enable', { patterns: [{ urlPattern: '*' }] });
  return headersFor;
}
