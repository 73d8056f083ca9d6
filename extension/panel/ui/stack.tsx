import type { Stack } from '../../../renderer-core/log/events.ts';
import { formatFrame, shortLocation } from '../../../renderer-core/log/wording/format.ts';
import { useStore } from '../store.ts';
import { Button, ShortList } from './parts.tsx';

/** A function that shows a stack's innermost call in the Sources panel. */
export function useOpenSource(): (stack?: Stack) => void {
  const { host, attempt } = useStore();
  return (stack) => stack?.[0] && attempt(() => host.openSource?.(stack[0]));
}

/** A link to a stack's innermost call. In a grid it is no tab stop, as Enter on the row follows it. */
export function SourceLink({ stack, inGrid }: { stack?: Stack; inGrid?: boolean }) {
  const { host } = useStore();
  const openSource = useOpenSource();
  const frame = stack?.[0];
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
  if (!stack?.length) return null;
  return (
    <div class="stack">
      <span class="muted">{label}</span>
      <div>
        <ShortList items={stack} first={3}>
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
