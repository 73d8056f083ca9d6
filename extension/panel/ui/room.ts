import { type ReadonlySignal, signal } from '@preact/signals';

function follow(query: string): ReadonlySignal<boolean> {
  const media = matchMedia(query);
  const matches = signal(media.matches);
  media.addEventListener('change', () => {
    matches.value = media.matches;
  });
  return matches;
}

// The style sheets use the same two limits.
/** As when DevTools is docked at the side. */
export const narrow = follow('(width < 720px)');
/** As when DevTools is docked at the bottom. */
export const low = follow('(height < 440px)');
