import { suspicionOf } from '../../diagnosis/exceptions.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import type { ResourceSummary, Stack } from '../../log/events.ts';
import { isInDocument } from '../../platform/canvas.ts';
import { timing } from '../../platform/timing.ts';
import type { Device } from '../track/device.ts';
import { type Screen, screensOf } from '../track/screens.ts';
import { type Storage, storageOf } from '../track/storage.ts';
import { workOf } from '../track/tracking.ts';
import { cameraOf } from './thumbnails.ts';

export interface Item extends Pick<Storage, 'shape' | 'origin' | 'bound' | 'copied' | 'accumulates'> {
  summary: ResourceSummary;
}

/** The page as it was before a loss: what its recovery is held against. */
export interface Baseline {
  /** The canvases that it had drawn to. */
  screens: { screen: Screen; wasConnected: boolean }[];
  items: Item[];
  submitted: boolean;
  /** Its calls raised errors even then. */
  erred: boolean;
}

export function baselineOf(device: Device, erred: boolean): Baseline {
  return {
    screens: screensOf(device).flatMap((screen) =>
      cameraOf(screen).frames ? { screen, wasConnected: isInDocument(screen.canvas) } : [],
    ),
    items: storageOf(device).map((storage) => {
      const { shape, origin, bound, copied, accumulates } = storage;
      return { shape, origin, bound, copied, accumulates, summary: storage.summary() };
    }),
    submitted: workOf(device).frames > 0,
    erred,
  };
}

/** The latest of some calls of the page's, and where the first was made. */
export interface Sighting {
  method: string;
  at: number;
  stack: Stack;
}

/** What a page does from a loss until its recovery is settled. */
export class Attempt {
  /** When the page was told, which after a hand-over is later than the loss. */
  readonly since = timing.now();
  /** Why it has no new device although it has asked for one. */
  obstacle: string | undefined;
  /** Its requests for an adapter or a device that the browser has yet to answer. */
  readonly requests = new Set<unknown>();
  threw = false;
  deadCall: Sighting | undefined;
  /** Canvases whose textures it takes, though they are configured for the lost device. */
  readonly deadScreens = new WeakSet<Screen>();

  /** The rest is about the time since the replacement. This is when it last made an object. */
  busyAt = 0;
  /** When it last used an old object with the new device, by kind. */
  readonly stale = new Map<string, number>();
  /** What its commands have read. */
  readonly read = new WeakSet<object>();
  /** Textures that it has filled from an image, and whether that was blank. A crash wipes accelerated 2D canvases. */
  readonly fromBlankImage = new WeakMap<object, boolean>();
  /** Since when every look has found it recovered. */
  goodSince: number | undefined;
  framesAtVerdict = 0;

  constructor(readonly baseline: Baseline) {}
}

const attempts = new WeakMap<Cycle, Attempt>();

export const attemptOf = (cycle: Cycle | null): Attempt | undefined => attempts.get(cycle as Cycle);

/** Begins watching the page's recovery from a loss, or with null stops. */
export function setAttempt(cycle: Cycle, attempt: Attempt | null): void {
  if (attempt) attempts.set(cycle, attempt);
  else attempts.delete(cycle);
  suspicionOf(cycle).pageRecovers = !!attempt;
}
