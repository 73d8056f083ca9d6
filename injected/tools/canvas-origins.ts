// A library that draws from its own timer or promise makes its context with no call of the page's on the stack. But
// the page has first told it where to draw, and that call reaches the canvas or an element around it.
import type { Feature } from '../../renderer-core/lifecycle/host.ts';
import type { EventOf, EventPayloads, Stack } from '../../renderer-core/log/events.ts';
import { boundary, callerStack } from '../../renderer-core/platform/stack.ts';
import { timing } from '../../renderer-core/platform/timing.ts';
import type { Native } from '../../renderer-core/platform/values.ts';
import type { PageHost } from '../webgl/page-host.ts';

/** It may take a source map to tell whose a stack is, and a framework often comes first. */
const STACKS_PER_ELEMENT = 3;
const MAX_LISTED = 12;
/** For a page that looks up thousands of elements. Canvases are not counted. */
const STACKS_PER_SECOND = 100;

type Origins = EventPayloads['canvasOrigins']['origins'];
type ElementOf = (result: unknown, self: unknown, argument: unknown) => unknown;

class Handled {
  private readonly stacks = new WeakMap<Node, Stack[]>();
  private second = 0;
  private taken = 0;

  note(element: Element, entry: Native): void {
    const stacks = this.stacks.get(element) ?? [];
    if (stacks.length >= STACKS_PER_ELEMENT || !(element instanceof HTMLCanvasElement || this.isAffordable())) return;
    const outer = boundary.entry;
    boundary.entry = entry;
    this.stacks.set(element, [...stacks, callerStack()]);
    boundary.entry = outer;
  }

  /** From the canvas outwards. The body is everyone's. */
  originsOf(canvas: Node): Origins {
    const origins: Origins = [];
    let node: Node | undefined = canvas;
    for (; node && node !== document.body; node = node.parentNode ?? (node as ShadowRoot).host) {
      for (const stack of new Set(this.stacks.get(node))) {
        if (stack.length > 0) origins.push({ of: node === canvas ? 'canvas' : 'container', stack });
      }
    }
    return origins.slice(0, MAX_LISTED);
  }

  private isAffordable(): boolean {
    const second = Math.floor(timing.now() / 1000);
    if (second !== this.second) this.taken = 0;
    this.second = second;
    return ++this.taken <= STACKS_PER_SECOND;
  }
}

/** Notes where elements are first handled, and reports it of a context's canvas at its first loss or finding. */
export const canvasOrigins: Feature<PageHost> = ({ layer, patcher, settings, cleanups }) => {
  // A worker may have been given a make-believe `document`.
  if (!['Document', 'Element', 'HTMLElement', 'HTMLCanvasElement'].every((name) => name in globalThis)) return;
  const handled = new Handled();
  const noting = (native: Native, elementOf: ElementOf): Native =>
    function wrapper(this: unknown, ...args: unknown[]) {
      const result = native.apply(this, args);
      const element = elementOf(result, this, args[0]);
      if (settings.stacks && element instanceof Element) handled.note(element, wrapper);
      return result;
    };

  const calls: [holder: object | undefined, name: string, ElementOf][] = [
    [Document.prototype, 'getElementById', (found) => found],
    [Document.prototype, 'querySelector', (found) => found],
    [globalThis.ResizeObserver?.prototype, 'observe', (_result, _self, observed) => observed],
  ];
  for (const [holder, name, elementOf] of calls) {
    // A patch that fails would end protection, and this one is not worth that.
    if (!Object.getOwnPropertyDescriptor(holder ?? {}, name)?.configurable) continue;
    patcher.patch(holder, name, (native) => noting(native, elementOf));
  }

  // On canvases alone, since a page may style thousands of other elements in a frame.
  const { prototype } = HTMLCanvasElement;
  const style = Object.getOwnPropertyDescriptor(HTMLElement.prototype, 'style');
  if (style?.get && !Object.hasOwn(prototype, 'style')) {
    Reflect.defineProperty(prototype, 'style', { ...style, get: noting(style.get, (_result, canvas) => canvas) });
    cleanups.push(() => Reflect.deleteProperty(prototype, 'style'));
  }

  const reportedFor = new WeakMap<Node, string>();
  function report({ contextId = '' }: EventOf<'contextLost' | 'finding'>): void {
    const canvas = layer.canvasOf(contextId);
    if (!(canvas instanceof Element) || reportedFor.get(canvas) === contextId) return;
    const origins = handled.originsOf(canvas);
    if (origins.length === 0) return;
    reportedFor.set(canvas, contextId);
    layer.emit('canvasOrigins', { contextId, origins });
  }
  // Not sooner: a library may put its canvas into the page only after it has drawn.
  for (const type of ['contextLost', 'finding']) layer.on(type, report);
};
