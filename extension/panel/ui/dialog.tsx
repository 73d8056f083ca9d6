import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Button } from './parts.tsx';

interface DialogProps {
  title: string;
  /** The label of the button that does it. */
  action: string;
  /** Puts the focus on Cancel, so that a repeated Enter does no harm. */
  destructive?: boolean;
  onAction(): void;
  onClose(): void;
  children: ComponentChildren;
}

/** A modal question, open for as long as it is rendered. */
export function Dialog({ title, action, destructive, onAction, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>(destructive ? '[name=cancel]' : '[type=submit]')?.focus();
  }, []);

  /** Escape closes the dialog only if DevTools does not get it first, to toggle its console. */
  const keepEscape = (event: KeyboardEvent) => event.key === 'Escape' && event.stopPropagation();
  /** The button may have appeared under the double click that opened the dialog. */
  const ignoreSecondClick = (event: MouseEvent) => event.detail > 1 && event.preventDefault();

  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose} onKeyDown={keepEscape}>
      <form method="dialog" onSubmit={onAction}>
        <h2>{title}</h2>
        {children}
        <div class="actions end">
          <Button name="cancel" onClick={() => dialog.current?.close()}>
            Cancel
          </Button>
          <Button kind="primary" type="submit" onClick={ignoreSecondClick}>
            {action}
          </Button>
        </div>
      </form>
    </dialog>
  );
}
