import type { Feature, Settings } from '../renderer-core/lifecycle/host.ts';
import { outsideZones, takeTiming } from '../renderer-core/platform/timing.ts';
import type { InstallOptions } from './api.ts';
import { type Installer, Layer, type Watcher } from './layer.ts';
import { checkOptionNames, settingsFrom } from './settings.ts';
import type { ContextWatcher } from './webgl/watcher.ts';

/** What an entry of the package installs. Each has all that the shallower ones have. */
export interface Entry<W extends ContextWatcher = ContextWatcher> {
  /** 0 for the monitor, which has no settings of its own. */
  depth: number;
  options: (keyof InstallOptions)[];
  Watcher: new (layer: Layer) => W;
  features: Feature<W>[];
}

/** Shared by every copy of this code in a realm, so that the page's and the extension's make one layer. */
const KEY = Symbol.for('gpu-vitals');
const realm = globalThis as { [KEY]?: Layer };

/** Serves where the global object is frozen and takes no key. */
let own: Layer | undefined;

function makeLayer(settings: Settings, installer: Installer): Layer {
  takeTiming();
  const layer = new Layer(settings, installer);
  own = layer;
  Reflect.defineProperty(realm, KEY, { value: layer, configurable: true });
  layer.cleanups.push(() => {
    own = undefined;
    Reflect.deleteProperty(realm, KEY);
  });
  return layer;
}

/** A page's settings replace the extension's, and any replace the monitor's. Otherwise only the stronger mode wins. */
function reconcile(layer: Layer, depth: number, settings: Settings, installer: Installer): void {
  const isPage = installer === 'page';
  if (!depth || (isPage && layer.installedBy === 'extension')) layer.configure(settings, installer);
  else if (isPage && settings.mode === 'protect' && layer.mode !== 'protect') layer.configure({ mode: 'protect' });
}

/** Features can join only a watcher of their own copy of this code, so any other is succeeded by a new one. */
function deepen<W extends ContextWatcher>(layer: Layer, entry: Entry<W>, present: Watcher | undefined): void {
  if (!(present instanceof entry.Watcher)) {
    present?.retire();
    layer.watchers.push(new entry.Watcher(layer));
  }
  const watcher = layer.watchers[layer.watchers.length - 1] as W;
  watcher.depth = entry.depth;
  for (const feature of entry.features) {
    if (!watcher.features.has(feature)) feature(watcher);
    watcher.features.add(feature);
  }
}

export function installEntry<W extends ContextWatcher>(
  entry: Entry<W>,
  options: InstallOptions,
  installer: Installer = 'page',
): Layer {
  checkOptionNames(options, entry.options);
  const settings = settingsFrom(options);
  return outsideZones(() => {
    const existing = own ?? realm[KEY];

    const layer = existing?.installed ? existing : makeLayer(settings, installer);
    const present: Watcher | undefined = layer.watchers[layer.watchers.length - 1];
    if (present && entry.depth) reconcile(layer, present.depth, settings, installer);
    if (!present || present.depth < entry.depth) deepen(layer, entry, present);
    return layer;
  });
}
