import type { Page } from 'playwright-core';
import type { Stack } from '../../renderer-core/log/events.ts';
import { type Frame, ownFrame } from '../../renderer-core/log/own-frame.ts';
import { scrubUrl } from '../../renderer-core/log/scrub.ts';
import { SourceMaps } from '../../renderer-core/log/source-maps.ts';
import { formatFrame } from '../../renderer-core/log/wording/format.ts';
import type { HeadersFor } from '../headers.ts';
import type { Target } from '../target.ts';
import type { Place } from './result.ts';

export type Site = Pick<Target, 'fileOf' | 'nameOf'> & { headersFor: HeadersFor };

const ANY_SITE: Site = { fileOf: () => undefined, nameOf: (url) => url, headersFor: () => ({}) };
const READ_MS = 10_000;

/** Says where in the user's files a stack of the page points. */
export class Places {
  readonly nameOf: Site['nameOf'];
  private readonly maps: SourceMaps;

  constructor(
    page: Page,
    private readonly site = ANY_SITE,
  ) {
    this.nameOf = site.nameOf;
    const scripts = new Map<string, string>();
    page.on('response', (response) => {
      // A worker's own script counts as `other`.
      const isScript = ['script', 'other'].includes(response.request().resourceType());
      if (isScript && response.ok()) scripts.set(scrubUrl(response.url()), response.url());
    });
    this.maps = new SourceMaps({
      findScript: async (url) => scripts.get(url),
      async read(url) {
        // This carries the page's cookies, and the page does not see it.
        const options = { headers: site.headersFor(url), maxRedirects: 0, timeout: READ_MS };
        const response = await page.request.get(url, options);
        return response.ok() ? response.text() : undefined;
      },
    });
  }

  resolve(stack: Stack): Promise<Frame[]> {
    return this.maps.resolve(stack);
  }

  format(frame: Frame): string {
    return formatFrame({ ...frame, url: this.nameOf(frame.url) });
  }

  placeOf(resolved: Frame[]): Place {
    const frame = ownFrame(resolved);
    if (!frame) return {};
    const file = this.site.fileOf(frame.url);
    return {
      location: this.format(frame),
      source: file ? { file, line: frame.line, column: frame.column } : undefined,
    };
  }

  /** Replaces every stack in some events. */
  async resolveWithin(holder: object): Promise<void> {
    for (const [key, value] of Object.entries(holder)) {
      if (Array.isArray(value) && (key === 'stack' || key === 'createdAt')) {
        const frames = await this.resolve(value);
        Reflect.set(
          holder,
          key,
          frames.map(({ library: _, ...frame }) => frame),
        );
      } else if (value && typeof value === 'object') await this.resolveWithin(value);
    }
  }
}
