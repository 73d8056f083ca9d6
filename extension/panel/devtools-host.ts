import { effect, signal } from '@preact/signals';
import { scrubUrl } from '../../renderer-core/log/scrub.ts';
import type { Host } from './store.ts';

type ThemeListener = (name: string) => void;

/** The callback forms, which the polyfill does not cover. Each browser has only some of the optional members. */
declare const chrome: {
  devtools: {
    panels: {
      themeName: string;
      setThemeChangeHandler?(listener: ThemeListener): void;
      onThemeChanged?: { addListener(listener: ThemeListener): void };
      openResource?(url: string, line: number, column: number): void;
    };
    inspectedWindow: { getResources(callback: (resources: { url: string }[]) => void): void };
  };
};

export function createDevtoolsHost(): Host {
  const { panels, inspectedWindow } = chrome.devtools;
  const dark = signal(panels.themeName === 'dark');
  const follow: ThemeListener = (name) => {
    dark.value = name === 'dark';
  };
  panels.setThemeChangeHandler?.(follow);
  panels.onThemeChanged?.addListener(follow);
  effect(() => {
    document.documentElement.classList.toggle('dark', dark.value);
  });

  const openSource: Host['openSource'] = async ({ url, line, column }) => {
    // Stacks have lost their queries, which DevTools needs to find the file.
    const resources = await new Promise<{ url: string }[]>((resolve) => inspectedWindow.getResources(resolve));
    const loaded = resources.findLast((resource) => scrubUrl(resource.url) === url);
    if (!loaded) throw new Error(`The inspected page has not loaded ${url}.`);
    panels.openResource?.(loaded.url, Math.max(line - 1, 0), Math.max(column - 1, 0));
  };
  return { dark, openSource: panels.openResource && openSource };
}
