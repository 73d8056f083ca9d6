import type { ComponentChildren } from 'preact';
import type { Tone } from '../../../renderer-core/log/wording/cycles.ts';
import { formatCount } from '../../../renderer-core/log/wording/format.ts';
import { Icon } from './icons.tsx';
import { usePlace } from './place.ts';

const MAX_NAMED = 3;

interface NoticeProps {
  tone: Tone;
  action?: ComponentChildren;
  /** Gives it a close button. */
  onDismiss?(): void;
  children: ComponentChildren;
}

export function Notice({ tone, action, onDismiss, children }: NoticeProps) {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon name={tone} />
      <p>{children}</p>
      {action}
      {onDismiss && (
        <button type="button" class="tool" aria-label="Dismiss" title="Dismiss" onClick={onDismiss}>
          <Icon name="close" />
        </button>
      )}
    </div>
  );
}

/** A notice that the user can close for the rest of the session. */
export function ClosableNotice({ name, ...props }: Omit<NoticeProps, 'onDismiss'> & { name: string }) {
  const [closed, setClosed] = usePlace(`${name} closed`, false);
  return closed ? null : <Notice {...props} onDismiss={() => setClosed(true)} />;
}

export function someOf(names: string[]): string {
  const rest = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(', ') + (rest > 0 ? ` and ${formatCount(rest)} more` : '');
}
