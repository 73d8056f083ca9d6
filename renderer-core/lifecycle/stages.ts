import type { HandOverReason } from '../log/events.ts';

// The state machine of a cycle. docs/architecture.md has its picture.

interface Revealed {
  /** We hid the loss from the page at first. */
  wasHidden: boolean;
  /** Why we gave up. Null if protection was not asked for, or the page lost it on purpose. */
  handOver: HandOverReason | null;
}

export type Stage =
  /** Lost, and it is not yet decided whether the page will see that. */
  | { name: 'noticed' }
  /** Lost, and the page does not know. */
  | { name: 'hidden' }
  /** Back, by our own doing. */
  | { name: 'rebuilt'; at: number }
  /** Lost, and the page can see it, but its handlers have not had the event. */
  | ({ name: 'revealed' } & Revealed)
  /** Lost, and the page's handlers have had the event. */
  | ({ name: 'delivered'; cancelled: boolean } & Revealed)
  /** Back and empty, for the page to fill. */
  | ({ name: 'restored'; at: number; cancelled?: boolean } & Revealed);

export type Transition =
  | { name: 'hide' }
  | { name: 'reveal'; handOver: HandOverReason | null }
  | { name: 'deliver'; cancelled: boolean }
  | { name: 'restore'; at: number };

/** Null if the transition cannot happen at this stage. */
export function nextStage(stage: Stage, transition: Transition): Stage | null {
  const isRevealed = stage.name === 'revealed' || stage.name === 'delivered';
  switch (transition.name) {
    case 'hide':
      return stage.name === 'noticed' ? { name: 'hidden' } : null;
    case 'reveal':
      if ('handOver' in stage) return null;
      return { name: 'revealed', wasHidden: stage.name !== 'noticed', handOver: transition.handOver };
    case 'deliver':
      return isRevealed ? { ...stage, name: 'delivered', cancelled: transition.cancelled } : null;
    case 'restore':
      if (stage.name === 'hidden') return { name: 'rebuilt', at: transition.at };
      return isRevealed ? { ...stage, name: 'restored', at: transition.at } : null;
  }
}
