import type { Faults, ShaderStage } from '../../renderer-core/log/events.ts';
import type { SwitchOptions } from '../../renderer-core/webgl/faults/options.ts';

/**
 * The layer and the extension's relay share a DOM but no objects. Before the page's first script they agree on one
 * detached node, and from then on dispatch JSON text at it: the page's listeners hear nothing, and `document.open()`,
 * which removes every listener of the document, leaves it alone.
 */
export const OFFER = 'gpu-vitals:offer';
/** From a relay that started after the layer, and so missed its offer. */
export const OFFER_AGAIN = 'gpu-vitals:offer-again';

/** Marks the faults that a frame is to start with: in `sessionStorage`, in its name, and as a global symbol. */
export const FAULTS_AT_START = 'gpu-vitals:faults';

/** What each event on the shared node carries. */
export type Topic = 'event' | 'replayed' | 'command' | 'reply';

export type Command =
  | { name: 'simulateGpuSwitch'; contextId?: string; options: SwitchOptions }
  | { name: 'stopGpuSwitch' }
  | { name: 'setFaults'; faults: Faults }
  /** `sites` are those of the tab's frames that are on. */
  | { name: 'armAfterReload'; faults: Faults; sites: string[] }
  /** For a frame that could not read what `armAfterReload` left. */
  | { name: 'armIfMissed'; faults: Faults }
  | { name: 'reloadFrame'; realm: string; faults: Faults; sites: string[] }
  | { name: 'highlight'; canvasOf: string | null }
  | { name: 'uniforms'; contextId: string; programId: number }
  | { name: 'editProgram'; contextId: string; programId: number; sources: Partial<Record<ShaderStage, string>> | null }
  | { name: 'replay' };

export type Outcome = { value?: unknown } | { error: string };

export interface Line {
  send(topic: Topic, text: string): void;
  listen(topic: Topic, listener: (text: string) => void): void;
}

/** Keeps the natives, since the page may later replace them. */
export function lineThrough(node: EventTarget): Line {
  const Message = CustomEvent;
  const dispatch = node.dispatchEvent.bind(node);
  return {
    send: (topic, detail) => dispatch(new Message(topic, { detail })),
    listen: (topic, listener) =>
      node.addEventListener(topic, (event) => {
        const { detail } = event as CustomEvent<unknown>;
        if (typeof detail === 'string') listener(detail);
      }),
  };
}
