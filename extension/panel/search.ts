/** The words of a filter, in lower case. Double quotes keep a phrase together. */
export const wordsOf = (filter: string): string[] =>
  [...filter.toLowerCase().matchAll(/"([^"]+)"?|[^\s"]+/g)].map(([word, phrase]) => phrase ?? word);

/** `text` must be in lower case. */
export const holdsAll = (text: string, words: string[]): boolean => words.every((word) => text.includes(word));
