/** Drops a URL's credentials, query and fragment. A `data:` URL is all payload, so only its media type stays. */
export function scrubUrl(url: string): string {
  const inline = /^(data:(?:[\w.+-]+\/[\w.+-]+)?|javascript:)/i.exec(url);
  return inline ? inline[0] : url.replace(/[?#].*/s, '').replace(/(^|:)\/\/[^/]+@/g, '$1//');
}

/** Absolute URLs, and relative ones that carry a query, such as `/tiles?key=1`. */
const URLS = /\bdata:[\w.+/;=-]{0,200},\S*|(?:\/\/|\babout:)[^\s"<>`]+|[?#][\w%.[\]-]+=(?!=)[^\s"<>`]*/gi;

/** Scrubs each URL in free text, keeping the line, column and punctuation that follow it. */
export function scrubText(text: string): string {
  return text.replace(URLS, (url) => {
    const ending = /[?#]|^data:/i.test(url) ? /(:\d+:\d+)?[)\]'",.;]*$/.exec(url.slice(-32))?.[0] : '';
    return scrubUrl(url) + ending;
  });
}
