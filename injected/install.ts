import { outsideZones, takeTiming } from '../renderer-core/platform.ts';
import type { InstallOptions, Vitals } from './api.ts';
import { type Installer, Layer } from './layer.ts';
import { persistLog } from './persist-log.ts';
import { watchShortfalls } from './shortfalls.ts';
import { watchWorkers } from './workers/watch.ts';

/** Shared by every copy of this code in a realm, so that the page's and the extension's make one layer. */
const KEY = Symbol.for('gpu-vitals');

const realm = globalThis as { [KEY]?: Layer };
/** Serves where the global object is frozen and takes no key. */
let own: Layer | undefined;

function findOrMake(installer: Installer, options: InstallOptions): Layer {
  const existing = own ?? realm[KEY];
  if (existing?.installed) {
    if (installer === 'page' && existing.installedBy === 'extension') {
      existing.takeOver(options);
      if (options.persistLog) persistLog(existing);
    }
    return existing;
  }
  takeTiming();
  const layer = new Layer(options, installer);
  own = layer;
  Reflect.defineProperty(realm, KEY, { value: layer, configurable: true });
  layer.cleanups.push(() => {
    own = undefined;
    Reflect.deleteProperty(realm, KEY);
  });
  watchWorkers(layer);
  watchShortfalls(layer);
  if (options.persistLog) persistLog(layer);
  return layer;
}

const installAs = (installer: Installer, options: InstallOptions): Layer =>
  outsideZones(() => findOrMake(installer, options));

/** Starts watching every WebGL context made from now on. A second call returns the first one's layer. */
export const install = (options: InstallOptions = {}): Vitals => installAs('page', options);

/** For the entries that run in a worker or for the extension, which need more than the public interface. */
export const installLayer = (options: InstallOptions = {}): Layer => installAs('page', options);
export const installForExtension = (options: InstallOptions): Layer => installAs('extension', options);
