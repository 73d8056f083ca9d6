import { flatsOf } from '../../renderer-core/flat/flats.ts';
import type { EventOf, VitalsEvent } from '../../renderer-core/log/events.ts';
import { scrubUrl } from '../../renderer-core/log/scrub.ts';
import { labelOfCanvas } from '../../renderer-core/platform/canvas.ts';
import { outsideZones, timing } from '../../renderer-core/platform/timing.ts';
import type { Native } from '../../renderer-core/platform/values.ts';
import { type Weak, weakly } from '../../renderer-core/platform/weak.ts';
import { type FullLayer, type Remote, remotesOf } from '../tools/layer.ts';
import type { PageHost } from '../webgl/page-host.ts';
import { type Greeting, TERMS_IN_NAME, type Terms, WORKERS } from './protocol.ts';
import { addRemote } from './remote.ts';

/** How long a worker that was given a canvas has to show that it has the layer. */
const GRACE_MS = 2000;
/** Lets the last events of a terminated worker arrive. */
const DRAIN_MS = 50;

interface Known {
  name: string;
  url: string;
  remote?: Remote;
  /** Takes back what was said of its canvases. */
  onLink: (() => void)[];
}

/** What stays the same from one worker of a script to the next. Names are often numbered, and a blob's URL is new each time. */
const scriptOf = ({ name, url }: Pick<Known, 'name' | 'url'>): string =>
  url.startsWith('blob:') ? `blob:${name.replace(/\d+/g, '')}` : url;

/** A worker's pictures may be shown here. */
function followWorkerPictures(host: PageHost): void {
  const { layer } = host;
  const flats = flatsOf(host);
  layer.on('contextCreated', ({ realm, mode }: EventOf<'contextCreated'>) => {
    if (realm === layer.realm || mode !== 'protect') return;
    flats.workersDraw = true;
    // Its first picture may have been painted here before this news came.
    flats.copyAllSoon();
  });
  layer.on('contextRestored', ({ realm }: VitalsEvent) => {
    if (realm !== layer.realm) flats.checkAfterLoss();
  });
}

/** Links the workers that this realm starts and that have the layer, and lists canvases given to the others. */
export function workers(host: PageHost): void {
  const { patcher, settings } = host;
  const layer = host.layer as FullLayer;
  followWorkerPictures(host);
  const known = new WeakMap<object, Known>();
  const labels = new WeakMap<object, string>();
  const unlinked = new Set<Weak<Worker>>();
  const prototype = globalThis.Worker?.prototype;
  let channel: BroadcastChannel | undefined;
  let canvases = 0;

  const terms = (): Terms => [settings, layer.installedBy, layer.faults.armed];
  const urlOf = (script: string): string => new URL(script, globalThis.document?.baseURI ?? location.href).href;

  /** A worker without the layer may act on the name that it was given, as Emscripten's do, so that one is left alone. */
  function withTerms(args: [string, WorkerOptions?]): unknown[] {
    if (!Object.keys(layer.faults.armed).length) return args;
    try {
      const [script, options] = args;
      const name = options?.name ?? '';
      if (name && !layer.workersWithLayer.has(scriptOf({ name, url: urlOf(script) }))) return args;
      const value = name + TERMS_IN_NAME + JSON.stringify(terms());
      return args.length ? [script, Object.create(options ?? null, { name: { value } })] : args;
    } catch {
      // Bad arguments are for the browser to refuse.
      return args;
    }
  }

  /** Also forgets workers that are gone. */
  function link(announced?: unknown): void {
    for (const reference of unlinked) {
      const worker = reference.deref();
      const entry = worker && known.get(worker);
      if (entry) {
        if (entry.name + entry.url !== announced) continue;
        const { port1, port2 } = new MessageChannel();
        worker.postMessage({ [WORKERS]: terms() } satisfies Greeting, [port2]);
        entry.remote = addRemote(layer, port1);
        layer.workersWithLayer.add(scriptOf(entry));
        for (const resolve of entry.onLink) resolve();
      }
      unlinked.delete(reference);
    }
  }

  function openChannel(): BroadcastChannel {
    const opened = new BroadcastChannel(WORKERS);
    opened.onmessage = ({ data }) => link(data);
    return opened;
  }

  const after = <This>(
    holder: object | undefined,
    name: string,
    then: (self: This, args: never, result: never) => void,
  ) =>
    patcher.patch(
      holder,
      name,
      (native) =>
        function (this: This, ...args: unknown[]) {
          const result = native.apply(this, args);
          then(this, args as never, result as never);
          return result;
        },
    );

  patcher.patch(
    globalThis,
    'Worker',
    (native) =>
      new Proxy(native, {
        construct(target, args, newTarget) {
          const worker = Reflect.construct(target, withTerms(args as [string]), newTarget);
          try {
            known.set(worker, { name: args[1]?.name ?? '', url: urlOf(args[0]), onLink: [] });
            channel ??= outsideZones(openChannel);
            link();
            unlinked.add(weakly(worker));
          } catch {
            // An opaque origin may have no channel. The worker is then unmonitored.
          }
          return worker;
        },
      }),
  );
  patcher.patch(prototype, 'constructor', () => Worker as unknown as Native);

  after(
    globalThis.HTMLCanvasElement?.prototype,
    'transferControlToOffscreen',
    (canvas: HTMLCanvasElement, _, offscreen) => labels.set(offscreen, labelOfCanvas(canvas)),
  );

  after(prototype, 'postMessage', (worker: Worker, [, options]: [unknown, (object[] & { transfer?: object[] })?]) => {
    const entry = known.get(worker);
    if (!entry || entry.remote) return;
    for (const item of Array.from(options?.transfer ?? options ?? [])) {
      const label = labels.get(item);
      if (!label) continue;
      const listing = { kind: 'workerCanvas', key: `${++canvases}`, label, url: scrubUrl(entry.url) } as const;
      timing.setTimeout(() => {
        if (entry.remote || !known.has(worker)) return;
        layer.emit('unmonitored', listing);
        entry.onLink.push(() => layer.emit('unmonitored', { ...listing, resolved: true }));
      }, GRACE_MS);
    }
  });

  after(prototype, 'terminate', (worker: Worker) => {
    const remote = known.get(worker)?.remote;
    known.delete(worker);
    if (remote) timing.setTimeout(remote.end, DRAIN_MS);
  });

  layer.cleanups.push(() => {
    channel?.close();
    for (const remote of remotesOf(layer)) remote.end();
  });
}
