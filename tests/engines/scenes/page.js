/**
 * Starts the scene named in the URL. A scene may return `draw()`, which paints one more frame, and `compute()`, which
 * reads numbers back. It draws the same picture on every frame, unless it builds up over frames and returns `steps`.
 * With `loop=false` a scene that has a render loop leaves it off, for the benchmark to drive. `api` may be `webgpu`.
 */
export function run(scenes) {
  const query = new URLSearchParams(location.search);
  const width = Number(query.get('width') ?? 400);
  const height = Number(query.get('height') ?? 300);
  const parent = Object.assign(document.body.appendChild(document.createElement('div')), { id: 'scene' });
  parent.style.cssText = `width:${width}px;height:${height}px;overflow:hidden;position:relative`;

  window.sceneReady = (async () => {
    window.scene = await scenes[query.get('scene')]({
      parent,
      width,
      height,
      api: query.get('api') ?? 'webgl',
      loop: query.get('loop') !== 'false',
    });
    parent.dataset.ready = '';
  })();
}
