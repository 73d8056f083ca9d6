import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { CannotCheck } from './check/errors.ts';
import { serve } from './serve.ts';

/** A folder, then its parents up to the working directory: `../lib/a.js` reaches the server as `/lib/a.js`. */
function withParents(folder: string): string[] {
  const below = path.relative(process.cwd(), folder);
  const isInside = below !== '' && below.split(path.sep)[0] !== '..' && !path.isAbsolute(below);
  return isInside ? [folder, ...withParents(path.dirname(folder))] : [folder];
}

export interface Target {
  url: string;
  /** The file here that one of its URLs stands for, relative to the working directory. */
  fileOf(url: string): string | undefined;
  /** What to call one of its URLs in the output. A temporary port tells the reader nothing. */
  nameOf(url: string): string;
}

/** The path of a URL on `origin`, or of a source as webpack names it. */
function pathOn(origin: string, url: string): string | undefined {
  try {
    const parsed = new URL(url);
    if (parsed.origin !== origin && parsed.protocol !== 'webpack:') return undefined;
    return path.posix.normalize(decodeURIComponent(parsed.pathname)).replace(/\/$/, '/index.html').slice(1);
  } catch {
    return undefined;
  }
}

function targetAt(url: string, servedFolders?: string[]): Target {
  const { origin } = new URL(url);
  const fileOf = (url: string) => {
    const name = pathOn(origin, url);
    const file = name && (servedFolders ?? ['.']).map((folder) => path.join(folder, name)).find(existsSync);
    return file ? path.relative('.', file).replaceAll(path.sep, '/') : undefined;
  };
  return { url, fileOf, nameOf: (url) => (servedFolders && (fileOf(url) ?? pathOn(origin, url))) || url };
}

/** Files are served over HTTP, since modules and workers do not load from `file:`. */
export async function openTarget(target: string): Promise<Target> {
  if (/^https?:\/\//i.test(target)) {
    if (!URL.canParse(target)) throw new CannotCheck(`"${target}" is not a valid URL.`);
    return targetAt(target);
  }
  const [, name, query] = (existsSync(target) ? null : /^([^?#]*)(.*)$/s.exec(target)) ?? ['', target, ''];
  const location = name.startsWith('file:') ? fileURLToPath(name) : path.resolve(name);
  if (!name || !existsSync(location)) {
    throw new CannotCheck(`There is no file or folder "${name}". A URL must start with http:// or https://.`);
  }
  const isFolder = statSync(location).isDirectory();
  if (isFolder && !existsSync(path.join(location, 'index.html'))) throw new CannotCheck(`"${name}" has no index.html.`);
  const folders = withParents(isFolder ? location : path.dirname(location));
  return targetAt(
    `${await serve(folders)}/${isFolder ? '' : encodeURIComponent(path.basename(location))}${query}`,
    folders,
  );
}
