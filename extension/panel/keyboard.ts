const isTextField = (target: EventTarget | null): boolean =>
  target instanceof HTMLElement && (target.isContentEditable || target.matches('input, textarea'));

const isShortcut = ({ ctrlKey, metaKey, key }: KeyboardEvent, letters: string): boolean =>
  (ctrlKey || metaKey) && key.length === 1 && letters.includes(key.toLowerCase());

/**
 * Chromium's DevTools listens on the panel's document, cancels each key that is one of its own shortcuts and acts on
 * it itself. Undo and find are among them, so the keys that mean something here must not bubble that far.
 */
export function claimShortcuts(root: HTMLElement): void {
  root.addEventListener('keydown', (event) => {
    if (isShortcut(event, 'f') && !event.shiftKey && !event.defaultPrevented) {
      const search = root.querySelector<HTMLInputElement>('[role=tabpanel] input[type=search]');
      search?.focus();
      search?.select();
      if (search) event.preventDefault();
    }
    const undoesTyping = isShortcut(event, 'zy') && isTextField(event.target);
    if (event.defaultPrevented || undoesTyping) event.stopPropagation();
  });
}
