/** State that outlives its component, so that a view is as the user left it. */
import { signal } from '@preact/signals';
import { createContext, type RefObject } from 'preact';
import { useContext, useLayoutEffect } from 'preact/hooks';

const PANEL = {};
const keptByOwner = new WeakMap<object, Map<string, unknown>>();

/** The value of that name, made on first use and kept for as long as `owner` lives. */
export function kept<T>(owner: object, name: string, create: () => T): T {
  const values = keptByOwner.get(owner) ?? new Map<string, unknown>();
  keptByOwner.set(owner, values);
  if (!values.has(name)) values.set(name, create());
  return values.get(name) as T;
}

/** What the components below show, such as a session or a program. Their selection and scroll are kept with it. */
export const Subject = createContext<object>(PANEL);

type State<T> = [value: T, set: (value: T) => void];

export function keptState<T>(owner: object, name: string, initial: T): State<T> {
  const state = kept(owner, name, () => signal(initial));
  return [
    state.value,
    (value) => {
      state.value = value;
    },
  ];
}

/** Kept with the subject on show: a selection. */
export const usePlace = <T>(name: string, initial: T): State<T> => keptState(useContext(Subject), name, initial);

/** Kept through reloads of the page: a filter, an order or a pane's size. */
export const usePreference = <T>(name: string, initial: T): State<T> => keptState(PANEL, name, initial);

export function useKeptScroll(scroller: RefObject<HTMLElement | null>, name: string): void {
  const position = kept(useContext(Subject), `${name} scroll`, () => ({ top: 0 }));
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    element.scrollTop = position.top;
    const remember = () => {
      position.top = element.scrollTop;
    };
    element.addEventListener('scroll', remember, { passive: true });
    return () => element.removeEventListener('scroll', remember);
  }, [position]);
}
