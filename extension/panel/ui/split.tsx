import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import { usePreference } from './place.ts';
import { narrow } from './room.ts';

const LEAST = 10;
const MOST = 90;
const KEY_STEPS: Record<string, number> = { ArrowLeft: -5, ArrowUp: -5, ArrowRight: 5, ArrowDown: 5 };

interface SplitProps {
  /** What the first pane shows. It names the divider, and the size that the user gives it. */
  name: string;
  /** One above the other. Default: where the panel is narrow. */
  stacked?: boolean;
  /** The first pane's part in percent, until the user moves the divider. */
  share?: number;
  /** Stacked, the first pane takes no more than it needs, up to `stackedShare`. With `fill` it takes all of that. */
  stackedShare?: number;
  fill?: boolean;
  children: [ComponentChildren, ComponentChildren];
}

/** Two panes with a divider that the pointer or the arrow keys move. A double click puts it back. */
export function Split({ name, stacked = narrow.value, share = 50, stackedShare = 42, fill, children }: SplitProps) {
  const container = useRef<HTMLDivElement>(null);
  const [chosen, choose] = usePreference<number | null>(`${name} ${stacked ? 'height' : 'width'}`, null);
  const current = chosen ?? (stacked ? stackedShare : share);
  const fitted = stacked && !fill && chosen === null;

  function moveTo({ x, y }: { x: number; y: number }, step = 0) {
    const box = container.current?.getBoundingClientRect();
    if (!box) return;
    const part = stacked ? (y - box.top) / box.height : (x - box.left) / box.width;
    choose(Math.min(Math.max(100 * part + step, LEAST), MOST));
  }

  return (
    <div
      ref={container}
      class={stacked ? 'split stacked' : 'split'}
      style={{ '--share': fitted ? `fit-content(${current}%)` : `${current}%` }}
    >
      {children[0]}
      <hr
        tabIndex={0}
        aria-label={`Resize ${name}`}
        aria-orientation={stacked ? 'horizontal' : 'vertical'}
        aria-valuenow={Math.round(current)}
        onKeyDown={(event) => {
          if (!(event.key in KEY_STEPS)) return;
          event.preventDefault();
          const { x, y, width, height } = event.currentTarget.getBoundingClientRect();
          moveTo({ x: x + width / 2, y: y + height / 2 }, KEY_STEPS[event.key]);
        }}
        onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
        onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && moveTo(event)}
        onDblClick={() => choose(null)}
      />
      {children[1]}
    </div>
  );
}
