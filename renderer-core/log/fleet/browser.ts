/** The first match wins: most browsers also name those that they descend from. */
const BROWSERS = {
  Edge: /Edg\w*\/(\d+)/,
  Opera: /OPR\/(\d+)/,
  Samsung: /SamsungBrowser\/(\d+)/,
  Firefox: /(?:Firefox|FxiOS)\/(\d+)/,
  Chrome: /(?:Chrome|CriOS)\/(\d+)/,
  Safari: /Version\/(\d+)/,
  WebKit: /WebKit\/(\d+)/,
};

const SYSTEMS = /Android|iP(?=hone|ad)|Windows|Mac|CrOS|Tizen|Web0S/;
const SYSTEM_NAMES: Record<string, string> = { iP: 'iOS', Mac: 'macOS', CrOS: 'ChromeOS', Web0S: 'webOS' };

export function describeBrowser(userAgent: string): { browser: string; os: string } {
  const [name, pattern] = Object.entries(BROWSERS).find(([, pattern]) => pattern.test(userAgent)) ?? [];
  const [system = ''] = SYSTEMS.exec(userAgent) ?? /Linux/.exec(userAgent) ?? [];
  return {
    browser: pattern ? `${name} ${pattern.exec(userAgent)?.[1].slice(0, 4)}` : '',
    os: SYSTEM_NAMES[system] ?? system,
  };
}
