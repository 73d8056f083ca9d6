import { scrubUrl } from '../../renderer-core/log/scrub.ts';
import type { Files } from '../../renderer-core/log/source-maps.ts';

interface Resource {
  url: string;
  /** `sm-script` for a source that DevTools took from a map. */
  type?: string;
  getContent(callback: (content: string | null) => void): void;
}

/** Firefox gives a panel neither `getResources` nor `scripting`, so its stacks stay as they are. */
declare const chrome: {
  devtools: { inspectedWindow: { tabId: number; getResources?(callback: (resources: Resource[]) => void): void } };
  scripting: {
    executeScript(injection: {
      target: { tabId: number };
      func: typeof fetchText;
      args: [string];
    }): Promise<{ result?: string }[]>;
  };
};

/** Runs in the page's isolated world: the panel itself may make no connection, and the page's scripts see nothing. */
const fetchText = (url: string) => fetch(url).then((response) => (response.ok ? response.text() : undefined));

/** The scripts and source maps of the inspected page. */
export function inspectedFiles(): Files {
  const { inspectedWindow } = chrome.devtools;
  let listing: Promise<Resource[]> | undefined;

  /** The many frames of one render share one listing. */
  function scripts(): Promise<Resource[]> {
    listing ??= new Promise<Resource[]>((resolve) =>
      inspectedWindow.getResources ? inspectedWindow.getResources(resolve) : resolve([]),
    ).then((all) => {
      listing = undefined;
      return all.filter(({ type }) => type !== 'sm-script');
    });
    return listing;
  }

  return {
    missesShow: true,
    async findScript(url) {
      const urls = new Set((await scripts()).flatMap((script) => (scrubUrl(script.url) === url ? script.url : [])));
      // After a hot update there are several versions, and a stack does not say which it is from.
      return urls.size === 1 ? [...urls][0] : undefined;
    },
    async read(url) {
      const loaded = (await scripts()).find((script) => script.url === url);
      const content = loaded && (await new Promise<string | null>((resolve) => loaded.getContent(resolve)));
      if (content) return content;
      const target = { tabId: inspectedWindow.tabId };
      return (await chrome.scripting.executeScript({ target, func: fetchText, args: [url] }))[0]?.result;
    },
  };
}
