import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';

const LEAST = 15;
const MOST = 85;
const KEY_STEP = 5;

interface SplitProps {
  /** The list's first share of the width, in percent. */
  share?: number;
  /** A list, then the details of its selection. */
  children: [ComponentChildren, ComponentChildren];
}

/** Two panes with a divider that can be dragged. Where the panel is narrow they are stacked. */
export function Split({ share: initialShare = 50, children: [list, detail] }: SplitProps) {
  const [share, setShare] = useState(initialShare);
  const resize = (percent: number) => setShare(Math.min(Math.max(percent, LEAST), MOST));
  return (
    <div class="split" style={{ '--share': `${share}%` }}>
      {list}
      <hr
        tabIndex={0}
        aria-label="Resize the list"
        aria-orientation="vertical"
        aria-valuenow={Math.round(share)}
        onKeyDown={({ key }) => resize(share + ({ ArrowLeft: -KEY_STEP, ArrowRight: KEY_STEP }[key] ?? 0))}
        onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
        onPointerMove={({ currentTarget, pointerId, clientX }) =>
          currentTarget.hasPointerCapture(pointerId) && resize((100 * clientX) / innerWidth)
        }
      />
      {detail}
    </div>
  );
}
