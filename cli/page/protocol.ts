/** The global that holds a realm's `Probe`. */
export const PROBE = '__gpuVitalsProbe';
/** The global function through which a realm sends each event, as JSON. */
export const REPORT = '__gpuVitalsReport';
/** Sent in place of an event when the page asks for a WebGPU adapter and the browser has none. */
export const NO_ADAPTER = 'noAdapter';

export interface ContextInUse {
  realm: string;
  id: string;
}

export interface Probe {
  /** The live ones, less those that never drew, such as those that only test for WebGL. */
  contexts(): ContextInUse[];
  /** The canvases in the document that show a context's or device's output, or may once they are scrolled to. */
  canvases(): HTMLCanvasElement[];
  /** The id of the context or device that draws straight to a canvas. */
  contextOf(canvas: HTMLCanvasElement): string | undefined;
  switch(): void;
  oom(): void;
}
