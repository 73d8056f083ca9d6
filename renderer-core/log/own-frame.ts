import type { Stack } from './events.ts';

/** `library` is set once a source map has said whose code it is. */
export type Frame = Stack[number] & { library?: boolean };

const PACKAGED =
  /\/node_modules\/|\/\/(unpkg\.com|cdn\.jsdelivr\.net|cdnjs\.cloudflare\.com|esm\.sh)\/|^\w+-extension:|^</;

export const isPackaged = (url: string): boolean => PACKAGED.test(url);

export const isOwn = ({ url, library = isPackaged(url) || url.endsWith('.min.js') }: Frame): boolean => !library;

/** The innermost call in the user's own code, which is where they can change something; else the innermost of all. */
export const ownFrame = (stack?: Frame[]): Frame | undefined => stack?.find(isOwn) ?? stack?.[0];
