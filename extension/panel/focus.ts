const REGIONS = 'section, [role=tabpanel], main';

/**
 * When the focused control is removed or disabled, the browser forgets where the user was. This moves the focus to the
 * nearest region that is left, and not to a button, which a repeated Enter would press.
 */
export function keepFocus(root: HTMLElement): void {
  /** The focused element, then its ancestors. */
  let path: HTMLElement[] = [];
  root.addEventListener('focusin', (event) => {
    path = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  // A click on plain text gives the focus up on purpose.
  root.addEventListener('pointerdown', ({ target }) => {
    if (!path[0]?.contains(target as Node)) path = [];
  });

  new MutationObserver(() => {
    const [focused, ...ancestors] = path;
    if (!focused || (focused.isConnected && !focused.matches(':disabled'))) return;
    path = [];
    const dropped = document.activeElement === document.body || document.activeElement === focused;
    // The user may have moved on to the page or to another part of DevTools.
    if (!dropped || !document.hasFocus()) return;
    const region = ancestors.find((element) => element.isConnected && element.matches(REGIONS));
    if (region?.matches('main')) return region.querySelector<HTMLElement>('[role=tab][aria-selected=true]')?.focus();
    if (region && !region.hasAttribute('tabindex')) region.tabIndex = -1;
    region?.focus({ preventScroll: true });
  }).observe(root, { subtree: true, childList: true, attributeFilter: ['disabled'] });
}
