/** A detailed picture on an ordinary 2D canvas, which a real crash wipes. */
export function poster(text, hue = 200, size = 256) {
  const canvas = Object.assign(document.createElement('canvas'), { width: size, height: size });
  const paint = canvas.getContext('2d');
  const cell = size / 8;
  for (let index = 0; index < 64; index++) {
    paint.fillStyle = `hsl(${hue + index * 5} 75% ${(index + (index >> 3)) % 2 ? 62 : 38}%)`;
    paint.fillRect((index % 8) * cell, (index >> 3) * cell, cell, cell);
  }
  Object.assign(paint, { fillStyle: '#fff', font: `bold ${size / 4}px sans-serif`, textAlign: 'center' });
  paint.fillText(text, size / 2, size * 0.6);
  return canvas;
}

/** The same picture as an image file, which outlives a crash. */
export async function posterImage(...options) {
  const image = new Image();
  image.src = poster(...options).toDataURL();
  await image.decode();
  return image;
}
