const OF_ANY_SIZE = ['imageData', 'canvas', 'canvasElement', 'webglCanvas', 'bitmap', 'videoFrame'];
/** These take time to load, so the page has one of each, 4 by 4. */
const LOADED = ['image', 'denseImage', 'vectorImage', 'video'];

export const NAMES_A_SOURCE = RegExp(`\\b(${[...OF_ANY_SIZE, ...LOADED].join('|')})\\(`);

/** An image source of this size. */
export function anySource(w, width, height) {
  const kind = w.pick(width === 4 && height === 4 ? [...OF_ANY_SIZE, ...LOADED] : OF_ANY_SIZE);
  return `${kind}(${width}, ${height}, ${w.int(0, 99)})`;
}
