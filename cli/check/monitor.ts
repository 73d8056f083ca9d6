import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { ElementHandle, Frame, Page } from 'playwright-core';
import * as v from 'valibot';
import type { Mode, SessionLog } from '../../renderer-core/log/events.ts';
import { scrubEvents, toSessionLog } from '../../renderer-core/log/export.ts';
import { applyEvent } from '../../renderer-core/log/reducer.ts';
import { eventSchema } from '../../renderer-core/log/schema.ts';
import { contextsOf, isDevice } from '../../renderer-core/log/select.ts';
import { type Context, createSession } from '../../renderer-core/log/session.ts';
import { type ContextInUse, NO_ADAPTER, PROBE, type Probe, REPORT } from '../page/protocol.ts';
import { answered, CannotCheck } from './errors.ts';
import { Exceptions } from './exceptions.ts';
import { Places, type Site } from './places.ts';
import { type Evaluator, enterWorkers } from './workers.ts';

const reportSchema = v.pipe(v.string(), v.parseJson(), eventSchema);

const MIXED_DEVICES =
  ' Chromium does that when a new WebGPU device meets an object or canvas of one that crashed. `--fault switch` finds the line.';

function probeScript(mode: Mode): string {
  const source = readFileSync(createRequire(import.meta.url).resolve('#probe'), 'utf8');
  return `(() => {${source};GpuVitalsProbe.attach('${mode}')})()`;
}

/** The layer in each frame and worker of one page, and the session that their events add up to. */
export class Monitor {
  readonly session = createSession();
  /** What went wrong on the page, which may be why it has no context. */
  readonly troubles: string[] = [];
  readonly exceptions = new Exceptions();
  /** The page has asked for a WebGPU adapter and got none. */
  lacksAdapter = false;
  private crashed = false;
  private readonly startedAt = Date.now();
  /** Only those that have spoken: a frame that has not loaded would never answer. */
  private readonly frames = new Set<Frame>();
  private readonly workers = new Set<Evaluator>();

  private constructor(
    readonly page: Page,
    readonly mode: Mode,
    readonly places: Places,
  ) {}

  /** Takes effect from the page's next navigation. */
  static async attach(page: Page, mode: Mode, site?: Site): Promise<Monitor> {
    const monitor = new Monitor(page, mode, new Places(page, site));
    const script = probeScript(mode);
    page.on('crash', () => {
      monitor.crashed = true;
    });
    page.on('pageerror', (error) => {
      monitor.troubles.push(`The page threw: ${error.message}`);
      monitor.exceptions.add(error);
    });
    page.on('response', (response) => {
      if (response.status() >= 400 && response.request().resourceType() === 'script') {
        monitor.troubles.push(`${monitor.places.nameOf(response.url())} answered ${response.status()}.`);
      }
    });
    await page.exposeBinding(REPORT, ({ frame }, json) => monitor.receive(monitor.frames, frame, json));
    await page.addInitScript(script);
    if (monitor.isChromium)
      await enterWorkers(page, script, (worker, json) => monitor.receive(monitor.workers, worker, json));
    return monitor;
  }

  get isChromium(): boolean {
    return this.page.context().browser()?.browserType().name() === 'chromium';
  }

  private receive(realms: Set<Evaluator>, sender: Evaluator, json: unknown): void {
    this.lacksAdapter ||= json === NO_ADAPTER;
    const { success, output } = v.safeParse(reportSchema, json);
    if (!success) return;
    applyEvent(this.session, scrubEvents([output])[0]);
    // A worker with no context is left alone: one that is busy or waiting on a lock would never answer.
    if (output.type === 'contextCreated' || realms === this.frames) realms.add(sender);
  }

  /** Calls each realm's probe. One that has gone, or is between two documents, has no answer. */
  async ask(method: keyof Probe): Promise<unknown[]> {
    if (this.crashed) {
      const hint = contextsOf(this.session).some((context) => isDevice(context) && context.lastCycle)
        ? MIXED_DEVICES
        : '';
      throw new CannotCheck(`The page's process crashed.${hint}`);
    }
    if (this.page.isClosed()) throw new CannotCheck('The page was closed.');
    const answers = [...this.frames, ...this.workers].map((place: Evaluator) =>
      place.evaluate(`${PROBE}.${method}()`).catch(() => undefined),
    );
    return answered(Promise.all(answers));
  }

  /** The live contexts that have drawn. */
  async liveContexts(): Promise<Context[]> {
    const inUse = (await this.ask('contexts')).flatMap((list) => (list ?? []) as ContextInUse[]);
    return inUse.flatMap(({ realm, id }) => this.session.realms.get(realm)?.contexts.get(id) ?? []);
  }

  async canvases(): Promise<ElementHandle<HTMLCanvasElement>[]> {
    const inFrame = async (frame: Frame) => {
      const list = await frame.evaluateHandle(`${PROBE}.canvases()`);
      return [...(await list.getProperties()).values()] as ElementHandle<HTMLCanvasElement>[];
    };
    return (await answered(Promise.all([...this.frames].map((frame) => inFrame(frame).catch(() => []))))).flat();
  }

  /** Outside Chromium, that is any worker which does not import `gpu-vitals/worker`. */
  get hasUnmonitoredWorker(): boolean {
    const monitored = [...this.session.realms.values()].filter(({ info }) => info?.kind === 'worker');
    return this.page.workers().length > monitored.length;
  }

  /** Its stacks are resolved, since whoever opens it will not have the source maps. */
  async log(): Promise<SessionLog> {
    const log = toSessionLog(this.page.url(), this.startedAt, this.session.events);
    await this.places.resolveWithin(log.events);
    return log;
  }
}
