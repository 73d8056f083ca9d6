export type Canvas = HTMLCanvasElement | OffscreenCanvas;

export const isInDocument = (canvas?: Canvas): boolean => !!(canvas as HTMLCanvasElement | undefined)?.isConnected;

export function labelOfCanvas(canvas: Canvas): string {
  if (!('id' in canvas)) return 'OffscreenCanvas';
  const [className] = canvas.classList;
  return `canvas${canvas.id ? `#${canvas.id}` : className ? `.${className}` : ''}`.slice(0, 200);
}

/** A new canvas of the same kind and size. */
export function blankLike(canvas: Canvas): Canvas {
  const { width, height } = canvas;
  return 'ownerDocument' in canvas
    ? Object.assign(globalThis.document.createElement('canvas'), { width, height })
    : new OffscreenCanvas(width, height);
}

/** In the document, and neither hidden nor scrolled away. It costs a layout. */
export function isInView(canvas: Canvas): boolean {
  if (!isInDocument(canvas)) return false;
  const { left, top, right, bottom } = (canvas as HTMLCanvasElement).getBoundingClientRect();
  return right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
}
