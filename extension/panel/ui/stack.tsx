import { useState } from 'preact/hooks';
import type { Stack } from '../../../renderer-core/log/events.ts';
import { type Frame, ownFrame as firstOwn, isOwn } from '../../../renderer-core/log/own-frame.ts';
import { formatFrame, plural, shortLocation } from '../../../renderer-core/log/wording/format.ts';
import { mapped, useSourceMaps } from '../mapped-frames.ts';
import { useStore } from '../store.ts';
import { Button, ShortList } from './parts.tsx';

/** The innermost call in the user's own code, through source maps once they are read. */
export const ownFrame = (stack?: Stack): Frame | undefined => firstOwn(stack?.map(mapped));

/** A function that shows a stack's own frame in the Sources panel. */
export function useOpenSource(): (stack?: Stack) => void {
  const { host, attempt } = useStore();
  return (stack) => {
    const generated = stack?.find((frame) => isOwn(mapped(frame))) ?? stack?.[0];
    if (!generated) return;
    // DevTools does not have the original if its own source maps are off.
    attempt(() => host.openSource?.(mapped(generated)).catch(() => host.openSource?.(generated)));
  };
}

/** A link to a stack's own frame. In a grid it is no tab stop, as Enter on the row follows it. */
export function SourceLink({ stack, inGrid }: { stack?: Stack; inGrid?: boolean }) {
  const { host } = useStore();
  const openSource = useOpenSource();
  useSourceMaps();
  const frame = ownFrame(stack);
  if (!frame) return null;
  const title = formatFrame(frame);
  return host.openSource ? (
    <Button kind="link" title={title} tabIndex={inGrid ? -1 : undefined} onClick={() => openSource(stack)}>
      {shortLocation(frame)}
    </Button>
  ) : (
    <span title={title}>{shortLocation(frame)}</span>
  );
}

/** Library frames are folded away, as DevTools does with its ignore list, unless there are no others. */
export function StackTrace({ label, stack }: { label: string; stack?: Stack }) {
  const [unfolded, setUnfolded] = useState(false);
  if (!stack?.length) return null;
  const own = stack.filter((frame) => isOwn(mapped(frame)));
  const frames = unfolded || own.length === 0 ? stack : own;
  return (
    <div class="stack">
      <span class="muted">{label}</span>
      <div>
        <ShortList key={unfolded} items={frames} first={unfolded ? stack.length : 3}>
          {(frame) => (
            <>
              <code>{mapped(frame).name || '(anonymous)'}</code> <SourceLink stack={[frame]} />
            </>
          )}
        </ShortList>
        {own.length > 0 && own.length < stack.length && (
          <Button kind="link" onClick={() => setUnfolded(!unfolded)}>
            {unfolded ? 'Hide' : 'Show'} {plural(stack.length - own.length, 'library frame')}
          </Button>
        )}
      </div>
    </div>
  );
}
