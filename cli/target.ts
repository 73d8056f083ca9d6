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

/** Files are served over HTTP, since modules and workers do not load from `file:`. */
export async function urlOf(target: string): Promise<string> {
  if (/^https?:\/\//i.test(target)) {
    if (!URL.canParse(target)) throw new CannotCheck(`"${target}" is not a valid URL.`);
    return target;
  }
  const [, name, query] = (existsSync(target) ? null : /^([^?#]*)(.*)$/s.exec(target)) ?? ['', target, ''];
  const location = name.startsWith('file:') ? fileURLToPath(name) : path.resolve(name);
  if (!name || !existsSync(location)) {
    throw new CannotCheck(`There is no file or folder "${name}". A URL must start with http:// or https://.`);
  }
  const isFolder = statSync(location).isDirectory();
  if (isFolder && !existsSync(path.join(location, 'index.html'))) throw new CannotCheck(`"${name}" has no index.html.`);
  const origin = await serve(withParents(isFolder ? location : path.dirname(location)));
  return `${origin}/${isFolder ? '' : encodeURIComponent(path.basename(location))}${query}`;
}
