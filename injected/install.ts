import type { Settings } from '../renderer-core/lifecycle/host.ts';
import { outsideZones, takeTiming } from '../renderer-core/platform/timing.ts';
import type { InstallOptions } from './api.ts';
import { type Family, type Installer, Layer, type Watcher } from './layer.ts';
import { checkOptionNames, givenInAnyCall } from './settings.ts';
import type { GpuWatcher } from './watcher.ts';

/** What an entry installs for one graphics API. */
export interface Part<W extends Watcher = GpuWatcher> {
  family: Family;
  Watcher: new (layer: Layer) => W;
  features: ((watcher: W) => void)[];
  /** Where that is less than its entry's. */
  depth?: number;
}

/** What an entry of the package installs. For each of its APIs, it has all that the shallower ones have. */
export interface Entry {
  /** 0 for the monitor, which has no settings of its own. */
  depth: number;
  options: (keyof InstallOptions)[];
  settingsFrom(options: InstallOptions): Settings;
  // biome-ignore lint/suspicious/noExplicitAny: each part has a watcher of its own type
  parts: Part<any>[];
}

/** Shared by every copy of this code in a realm, so that the page's and the extension's make one layer. */
const KEY = Symbol.for('gpu-vitals');
const realm = globalThis as { [KEY]?: Layer };

/** The layer of a frame of this origin. */
export const layerIn = (frame: Window): Layer | undefined => (frame as typeof realm)[KEY];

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
function deepen(layer: Layer, part: Part, depth: number): void {
  const present = layer.watchers.filter(({ family }) => family === part.family).pop();
  if (present && present.depth >= depth) return;
  let watcher = present as GpuWatcher;
  if (!(present instanceof part.Watcher)) {
    present?.retire();
    watcher = new part.Watcher(layer);
    layer.watchers.push(watcher);
  }
  watcher.depth = depth;
  for (const feature of part.features) {
    if (!watcher.features.has(feature)) feature(watcher);
    watcher.features.add(feature);
  }
}

export function installEntry(entry: Entry, options: InstallOptions, installer: Installer = 'page'): Layer {
  checkOptionNames(options, entry.options);
  const settings = entry.settingsFrom(options);
  const lasting = givenInAnyCall(options);
  return outsideZones(() => {
    const existing = own ?? realm[KEY];

    const layer = existing?.installed ? existing : makeLayer(settings, installer);
    Object.assign(layer.settings, lasting);
    const depths = layer.watchers.map(({ depth }) => depth);
    if (depths.length && entry.depth) reconcile(layer, Math.max(...depths), settings, installer);
    for (const part of entry.parts) deepen(layer, part, part.depth ?? entry.depth);
    return layer;
  });
}
