/** The global that holds a realm's `Probe`. */
export const PROBE = '__gpuVitalsProbe';
/** The global function through which a realm sends each event, as JSON. */
export const REPORT = '__gpuVitalsReport';

export interface ContextInUse {
  realm: string;
  id: string;
}

export interface Probe {
  /** The live ones, less those that never drew, such as those that only test for WebGL. */
  contexts(): ContextInUse[];
  /** The canvases in the document that show WebGL output, or may once they are scrolled to. */
  canvases(): HTMLCanvasElement[];
  switch(): void;
  oom(): void;
}
