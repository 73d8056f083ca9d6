/** CI runners obey `##[error]`, `##vso[...]` and `##teamcity[...]` anywhere in a line. */
const CI_COMMAND = /#(?=#\w*\[)/g;
const INVISIBLE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]+/gu;

/** Keeps a page's text on its line, where it can neither steer the terminal nor pose as a CI command. */
export const printable = (text: string): string => text.replace(INVISIBLE, ' ').replace(CI_COMMAND, '# ');

const escaped = (text: string): string =>
  text.replace(/[^\n]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** JSON that is as safe to print, and parses to the same text. */
export const printableJson = (value: object, replacer?: (key: string, value: unknown) => unknown): string =>
  JSON.stringify(value, replacer, 2).replace(INVISIBLE, escaped).replace(CI_COMMAND, escaped);
