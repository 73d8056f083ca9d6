import { computed, signal } from '@preact/signals';
import * as v from 'valibot';
import browser from 'webextension-polyfill';
import type { Site } from '../panel-client.ts';
import { type EnabledSites, SITES_KEY, siteIdOf } from '../sites.ts';

const POLL_MS = 2000;
const MAX_FRAME_SITES = 50;

/** Runs in the page, which can falsify the frames' URLs but not its own. */
const PAGE_AND_FRAME_URLS = `[[location.href, ...Array.from(document.querySelectorAll('iframe, frame'), (f) => f.src)]]`;

interface Resource {
  url: string;
  type?: string;
}

/** Only Chromium has these. They also list frames that are nested, redirected or in a shadow root. */
interface Resources {
  getResources?(callback: (resources: Resource[]) => void): void;
  onResourceAdded?: { addListener(listener: (resource: Resource) => void): void };
}

async function pageAndFrameUrls(): Promise<string[]> {
  const result: unknown = await browser.devtools.inspectedWindow.eval(PAGE_AND_FRAME_URLS).catch(() => []);
  // Firefox resolves with a value and an error, Chromium with the value.
  return [result].flat(3).filter((url) => v.is(v.string(), url));
}

/** Which sites the inspected tab shows, and which of them are on. */
export function watchInspectedPage() {
  const enabled = signal<EnabledSites | undefined>(undefined);
  const siteId = signal<string | null | undefined>(undefined);
  const frameSites = signal<string[]>([]);
  const resources = browser.devtools.inspectedWindow as Resources;
  let navigations = 0;

  function noteFrame(url: string): void {
    const id = siteIdOf(url);
    const known = frameSites.value;
    if (id && !known.includes(id) && known.length < MAX_FRAME_SITES) frameSites.value = [...known, id];
  }

  const noteResource = ({ type, url }: Resource) => type === 'document' && noteFrame(url);

  async function readUrls(): Promise<void> {
    const before = navigations;
    const [url, ...frames] = await pageAndFrameUrls();
    if (before !== navigations) return;
    // A page in mid-navigation gives no answer either, so no answer leaves the known site as it is.
    if (url || siteId.value === undefined) siteId.value = siteIdOf(url ?? '');
    frames.forEach(noteFrame);
  }

  async function readSettings(): Promise<void> {
    enabled.value = ((await browser.storage.local.get(SITES_KEY))[SITES_KEY] ?? {}) as EnabledSites;
  }

  browser.storage.local.onChanged.addListener((changes) => SITES_KEY in changes && readSettings());
  browser.devtools.network.onNavigated.addListener((url) => {
    navigations++;
    siteId.value = siteIdOf(url);
    frameSites.value = [];
    resources.getResources?.((all) => all.forEach(noteResource));
  });
  resources.onResourceAdded?.addListener(noteResource);
  resources.getResources?.((all) => all.forEach(noteResource));
  setInterval(readUrls, POLL_MS);
  readUrls();
  readSettings();

  const settingsOf = (id: string) => enabled.value?.[id] ?? null;
  return {
    settingsOf,
    site: computed<Site | null | undefined>(() => {
      const id = siteId.value;
      return typeof id === 'string' ? enabled.value && { id, settings: settingsOf(id) } : id;
    }),
    sitesOn: computed(() => [...new Set([siteId.value ?? '', ...frameSites.value])].filter(settingsOf)),
    framesNotEnabled: computed(() => frameSites.value.filter((id) => id !== siteId.value && !enabled.value?.[id])),
  };
}
