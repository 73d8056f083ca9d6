import { flatsOf, followLosses } from '../../renderer-core/flat/flats.ts';
import type { Feature } from '../../renderer-core/lifecycle/host.ts';
import { prepareImage } from '../../renderer-core/webgpu/content/images.ts';
import { awaitsFlats, isFlatRestored } from '../../renderer-core/webgpu/content/showings.ts';
import type { FullLayer } from '../tools/layer.ts';
import type { DeviceHost } from './device-host.ts';

/** Has the 2D canvases of a page with devices brought back too, by the watcher that follows canvases. */
export const flatSources: Feature<DeviceHost> = (host) => {
  const page = (host.layer as FullLayer).host;
  const flats = flatsOf(page);
  followLosses(host, flats);
  awaitsFlats.doneBy(host, () => flats.list().some(({ lost }) => lost));
  isFlatRestored.doneBy(host, (_, canvas) => {
    const flat = flats.of(canvas);
    return !!flat && !flat.lost && !flat.damage;
  });
  prepareImage.doneBy(host, ({ cycle }, source) => {
    const flat = flats.of(source);
    const damage = cycle?.isHidden && flats.originOf(source)?.damage;
    if (flat) flat.feeds = true;
    flat?.copySoon();
    return {
      source: page.imageSource(source) as typeof source,
      damage: damage ? { state: damage.blank ? 'missing' : 'stale' } : undefined,
    };
  });
};
