import { useState } from 'preact/hooks';
import type { Stack } from '../../../renderer-core/log/events.ts';
import { formatFrame, plural, shortLocation } from '../../../renderer-core/log/wording/format.ts';
import { useStore } from '../store.ts';
import { Button, ShortList } from './parts.tsx';

const LIBRARY = /\/node_modules\/|\.min\.js$|\/\/(unpkg\.com|cdn\.jsdelivr\.net|esm\.sh)\//;
const isOwn = ({ url }: Stack[number]) => !LIBRARY.test(url);

/** The innermost call in the user's own code, which is where they can change something; else the innermost of all. */
export const ownFrame = (stack?: Stack): Stack[number] | undefined => stack?.find(isOwn) ?? stack?.[0];

/** A function that shows a stack's own frame in the Sources panel. */
export function useOpenSource(): (stack?: Stack) => void {
  const { host, attempt } = useStore();
  return (stack) => {
    const frame = ownFrame(stack);
    if (frame) attempt(() => host.openSource?.(frame));
  };
}

/** A link to a stack's own frame. In a grid it is no tab stop, as Enter on the row follows it. */
export function SourceLink({ stack, inGrid }: { stack?: Stack; inGrid?: boolean }) {
  const { host } = useStore();
  const openSource = useOpenSource();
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
  const own = stack.filter(isOwn);
  const frames = unfolded || own.length === 0 ? stack : own;
  return (
    <div class="stack">
      <span class="muted">{label}</span>
      <div>
        <ShortList key={unfolded} items={frames} first={unfolded ? stack.length : 3}>
          {(frame) => (
            <>
              <code>{frame.name || '(anonymous)'}</code> <SourceLink stack={[frame]} />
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
