import type { Stack } from '../../../renderer-core/log/events.ts';
import { formatFrame, shortLocation } from '../../../renderer-core/log/wording/format.ts';
import { useStore } from '../store.ts';
import { Button, ShortList } from './parts.tsx';

const LIBRARY = /\/node_modules\/|\.min\.js$|\/\/(unpkg\.com|cdn\.jsdelivr\.net|esm\.sh)\//;

/** The innermost call in the user's own code, which is where they can change something; else the innermost of all. */
export const ownFrame = (stack?: Stack): Stack[number] | undefined =>
  stack?.find(({ url }) => !LIBRARY.test(url)) ?? stack?.[0];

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

export function StackTrace({ label, stack }: { label: string; stack?: Stack }) {
  const own = ownFrame(stack);
  if (!stack || !own) return null;
  return (
    <div class="stack">
      <span class="muted">{label}</span>
      <div>
        <ShortList items={stack} first={Math.max(3, stack.indexOf(own) + 1)}>
          {(frame) => (
            <>
              <code>{frame.name || '(anonymous)'}</code> <SourceLink stack={[frame]} />
            </>
          )}
        </ShortList>
      </div>
    </div>
  );
}
