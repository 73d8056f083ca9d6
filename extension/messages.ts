import type { Command, Outcome } from '../injected/transport/protocol.ts';
import type { Faults } from '../renderer-core/log/events.ts';
import type { SiteSettings } from './panel-client.ts';

export const RELAY_PORT = 'relay';
export const PANEL_PORT = 'panel';

export interface Session {
  id: string;
  site: string;
  url: string;
  startedAt: number;
}

export interface Batch {
  /** Counts from 1 within a relay. */
  number: number;
  /** Each is the page's own text, and should be one event as JSON. */
  events: string[];
  /** How many the relay refused since its last batch, by reason. */
  dropped: Record<string, number>;
}

/** Starts the keys of `Backup` entries in `storage.local`. A new shape takes a new prefix. */
export const BACKUP_PREFIX = 'parked.v1 ';

/** A copy of a batch that the background has not confirmed, in case the port never delivers it. */
export interface Backup {
  relayId: string;
  session: Session;
  batch: Batch;
}

export type FromRelay =
  /** First on every port. `session` is what an earlier `welcome` said; `shown` means loaded or restored just now. */
  | { type: 'hello'; relayId: string; session?: Session; shown: boolean }
  | { type: 'batch'; batch: Batch }
  /** The layer's own log, for a panel that finds history incomplete. Never stored. */
  | { type: 'replayed'; events: string[] };

export type ToRelay =
  /** `faults` are those that the page was reloaded with. */
  { type: 'welcome'; session: Session; faults?: Faults } | { type: 'received'; number: number };

/** Sent to every frame of a tab, with or without an open port. The first answer wins. */
export type ToFrames = { type: 'command'; command: Command } | { type: 'belongsTo'; sessionId: string };

export type FromPanel =
  /** Follow this tab. Repeated after a navigation, to learn whether the session has ended. */
  | { type: 'attach'; tabId: number }
  /** Any message keeps the background from being stopped. */
  | { type: 'keepAlive' };

export type ToPanel =
  /** `fresh`: the session starts now, so nothing of it is stored yet. */
  | { type: 'session'; session: Session | null; fresh: boolean }
  | { type: 'events'; sessionId: string; json: string }
  | { type: 'storage'; problem: string | null };

/** From the extension's own pages only. Each is answered with an `Outcome`. */
export type Request =
  | { type: 'command'; tabId: number; command: Command }
  /** `tabId` is the tab to reload. */
  | { type: 'enable'; tabId?: number; siteId: string; settings: SiteSettings }
  | { type: 'disable'; siteId: string };

export type { Command, Outcome };
