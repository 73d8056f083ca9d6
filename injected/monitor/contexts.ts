import { contextLimit } from '../../renderer-core/lifecycle/host.ts';
import { type Canvas, labelOfCanvas } from '../../renderer-core/platform/canvas.ts';
import { ownListener } from '../../renderer-core/platform/own-listener.ts';
import { boundary, callerStack } from '../../renderer-core/platform/stack.ts';
import { outsideZones } from '../../renderer-core/platform/timing.ts';
import {
  apiOf,
  type Driver,
  isContext,
  LOSE_CONTEXT_CALLED,
  LOST,
  type RawContext,
  RESTORED,
} from '../../renderer-core/webgl/gl/driver.ts';
import { readGpuName } from '../../renderer-core/webgl/gl/gpu-info.ts';
import type { Layer } from '../layer.ts';
import { canvasPrototypes, describeEviction, requestContext } from '../webgl/requests.ts';
import { certainly, isAlive, MonitorWatcher, type Row } from './watcher.ts';

interface ContextRow extends Row {
  readonly canvas: Canvas;
}

/** Follows WebGL contexts by their events alone. It wraps `getContext` and the loss extension. */
export class ContextMonitor extends MonitorWatcher<ContextRow> {
  readonly family = 'webgl';
  protected readonly limit = contextLimit();
  /** By canvas, and by loss extension. */
  private readonly byObject = new WeakMap<object, ContextRow>();
  private isExtensionPatched = false;

  constructor(layer: Layer) {
    super(layer);
    const self = this;
    for (const prototype of canvasPrototypes()) {
      this.patcher.patch(prototype, 'getContext', (native) => {
        return function getContext(this: Canvas, ...args: unknown[]) {
          const request = (): RawContext | null => native.apply(this, args);
          const isNew = /webgl/.test(String(args[0])) && this instanceof EventTarget && !self.byObject.has(this);
          if (!isNew || !layer.installed) return request();
          boundary.entry = getContext;
          return self.create(this, request);
        };
      });
    }
  }

  protected labelOf({ canvas }: ContextRow): string {
    return labelOfCanvas(canvas);
  }

  private create(canvas: Canvas, request: () => RawContext | null): RawContext | null {
    const others = this.rows().filter(isAlive);
    const [raw, message] = requestContext(canvas, request);
    const { claimed, emit } = this.layer;
    if (!this.retired) {
      if (isContext(raw) && raw.canvas && !claimed.has(raw)) this.adopt(raw);
      else if (message) emit('contextCreationFailed', { message, stack: callerStack() });
    }
    for (const other of others) {
      if (!isAlive(other)) this.noteLost(other, certainly('evicted', describeEviction(raw && canvas, others.length)));
    }
    return raw;
  }

  private adopt(raw: RawContext): void {
    const { canvas } = raw;
    const readGpu = () => ({ ...readGpuName(raw as Driver), limits: {}, extensions: [] });
    const id = this.layer.newContextId();
    const row = {
      id,
      api: apiOf(raw),
      canvas,
      gpu: readGpu(),
      generation: 0,
      cycle: null,
      isGone: () => raw.isContextLost(),
    };
    const onEvent = ownListener(({ type, isTrusted }: Event): void => {
      if (!isTrusted || !this.layer.installed) return;
      if (type === LOST) this.noteLost(row);
      else {
        this.noteRestored(row, readGpu(), false);
        // WebKit now has a new one.
        this.watchExtension(raw, row);
      }
    });
    this.layer.claimed.add(raw);
    this.byObject.set(canvas, row);
    this.watchExtension(raw, row);
    for (const type of [LOST, RESTORED]) outsideZones(() => canvas.addEventListener(type, onEvent, true));
    this.add(row, callerStack());
  }

  private watchExtension(raw: RawContext, row: ContextRow): void {
    const extension = raw.getExtension('WEBGL_lose_context');
    if (!extension) return;
    this.byObject.set(extension, row);
    if (!this.isExtensionPatched) this.patchLoseExtension(Object.getPrototypeOf(extension));
  }

  private patchLoseExtension(prototype: object): void {
    const self = this;
    this.isExtensionPatched = true;
    this.patcher.patch(prototype, 'loseContext', (native) => {
      return function loseContext(this: object) {
        const row = self.byObject.get(this);
        boundary.entry = loseContext;
        // A loss that has already happened is not the page's doing.
        if (row && isAlive(row)) self.noteLost(row, certainly('deliberate', LOSE_CONTEXT_CALLED));
        native.call(this);
      };
    });
  }
}
