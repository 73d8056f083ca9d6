import { timing } from '../../renderer-core/platform/timing.ts';
import type { Terms } from './protocol.ts';

/** Runs in the worker, from its source text, so it may use nothing of this module. */
function pretendToBeAt(href: string): void {
  const scope = globalThis as unknown as Record<string, (...args: unknown[]) => unknown>;
  const absolute = (url: unknown) =>
    typeof url === 'string' && URL.canParse(url, href) ? new URL(url, href).href : url;
  const resolving = <T extends object>(native: T, isUrl: (index: number) => boolean): T => {
    const resolve = (args: unknown[]) => args.map((arg, index) => (isUrl(index) ? absolute(arg) : arg));
    return new Proxy(native, {
      apply: (target, self, args) => Reflect.apply(target as () => void, self, resolve(args)),
      construct: (target, args, newTarget) => Reflect.construct(target as () => void, resolve(args), newTarget),
    });
  };
  for (const name of ['fetch', 'Request', 'Worker', 'WebSocket', 'EventSource', 'importScripts']) {
    scope[name] &&= resolving(scope[name], (index) => index === 0 || name === 'importScripts');
  }
  XMLHttpRequest.prototype.open = resolving(XMLHttpRequest.prototype.open, (index) => index === 1);
  Object.defineProperty(globalThis, 'location', { value: new URL(href), configurable: true });
}

const scriptUrl = (source: string) => URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));

/** Pages often revoke a blob's URL as soon as the constructor returns, before our worker could load it. */
function copyOfBlob(url: string): string {
  const request = new XMLHttpRequest();
  request.open('GET', url, false);
  request.send();
  return scriptUrl(request.responseText);
}

/** Long enough for any worker to have loaded its scripts. */
const REVOKE_MS = 60_000;

/** Starts each same-origin worker from a script of ours, which runs `start` and then the worker's own. */
export function wrapWorkers(start: (terms: Terms) => void, terms: () => Terms): void {
  function bootstrap(url: URL, isModule: boolean): string {
    const own = url.protocol === 'blob:' ? copyOfBlob(url.href) : url.href;
    const setUp = scriptUrl(`(${pretendToBeAt})(${JSON.stringify(url)});(${start})(${JSON.stringify(terms())})`);
    const scripts = [setUp, own].map((script) => JSON.stringify(script));
    // Static imports: while a dynamic one loads, the first message would find no listener.
    const main = scriptUrl(scripts.map((url) => (isModule ? `import ${url};` : `importScripts(${url});`)).join(''));
    timing.setTimeout(() => [setUp, own, main].forEach(URL.revokeObjectURL), REVOKE_MS);
    return main;
  }

  Worker.prototype.constructor = globalThis.Worker = new Proxy(Worker, {
    construct(Native, args, newTarget) {
      try {
        const url = new URL(args[0], document.baseURI);
        if (url.origin === origin && url.protocol !== 'data:') {
          return Reflect.construct(Native, [bootstrap(url, args[1]?.type === 'module'), args[1]], newTarget);
        }
      } catch {
        // Trusted Types, say. The worker starts as it would have, and is listed if it is given a canvas.
      }
      return Reflect.construct(Native, args, newTarget);
    },
  });
}
