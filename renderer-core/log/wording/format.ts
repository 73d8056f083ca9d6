import type { Stack } from '../events.ts';

const whole = new Intl.NumberFormat('en-US');
const threeDigits = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
const BYTE_UNITS = ['B', 'KB', 'MB', 'GB', 'TB'];

export const MEGABYTE = 2 ** 20;

export const formatCount = (count: number): string => whole.format(count);

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/** In units of 1,024. */
export function formatBytes(bytes: number): string {
  const unit = Math.min(Math.floor(Math.log2(Math.max(Math.abs(bytes), 1)) / 10), BYTE_UNITS.length - 1);
  const value = bytes / 1024 ** unit;
  return `${Math.abs(value) < 100 ? threeDigits.format(value) : whole.format(Math.round(value))} ${BYTE_UNITS[unit]}`;
}

export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${ms < 10 ? Number(ms.toFixed(1)) : Math.round(ms)} ms`;
  if (ms < 59_950) return `${threeDigits.format(ms / 1000)} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function formatShare(share: number): string {
  return share > 0 && share < 0.001 ? '<0.1%' : `${Number((share * 100).toFixed(1))}%`;
}

/** Such as `scene.js:12`. */
export function shortLocation({ url, line }: Stack[number]): string {
  return `${url.slice(url.lastIndexOf('/') + 1) || '(index)'}:${line}`;
}

export function formatFrame({ name, url, line, column }: Stack[number]): string {
  return `${name || '(anonymous)'} (${url}:${line}:${column})`;
}
