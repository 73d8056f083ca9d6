/** For the command and the panel. The script that enters a page must not import this. */
import { FlattenMap, isIgnored, originalPositionFor, type TraceMap, traceSegment } from '@jridgewell/trace-mapping';
import type { Stack } from './events.ts';
import { type Frame, isPackaged } from './own-frame.ts';
import { scrubUrl } from './scrub.ts';

/** How the page's files are reached. */
export interface Files {
  /** The whole URL of the script that the page loaded from a stack's URL, which has lost its query. */
  findScript(url: string): Promise<string | undefined>;
  /** Asked only for such a script, and for a map on its origin. */
  read(url: string): Promise<string | undefined>;
  /** A file that is not there would be an error in the page's console, so no map is guessed at. */
  missesShow?: boolean;
}

const MAP_COMMENT = /\/[/*][#@] ?sourceMappingURL=([^\s*'"`]+)[ \t]*(?:\*\/)?[ \t]*$/gm;
/** Where minified code names a function or class: after its keyword, by assignment, or as a method. */
const DEFINITION =
  /(?<![\w$])(?:(?<=function\*? ?|class )[\w$]+|[\w$]+(?= ?[=:] ?(?:async ?)?(?:function|class|(?:\([^()]{0,200}\)|[\w$]+) ?=>)|\([^()]{0,200}\) ?\{))/g;

function decodeDataUrl(url: string): string {
  const comma = url.indexOf(',');
  const payload = decodeURIComponent(url.slice(comma + 1));
  if (!url.slice(0, comma).endsWith(';base64')) return payload;
  return new TextDecoder().decode(Uint8Array.from(atob(payload), (character) => character.charCodeAt(0)));
}

class MappedScript {
  /** By generated name, in the order of the file. */
  private definitions: Map<string, { line: number; column: number }[]> | undefined;
  /** By source. An engine may ship as one file of many megabytes, which is too much to split for each frame. */
  private readonly sourceLines: string[][] = [];

  constructor(
    private readonly code: string,
    private readonly map: TraceMap,
  ) {}

  resolve(frame: Frame): Frame {
    if (frame.line < 1 || frame.column < 1) return frame;
    const { source, line, column } = originalPositionFor(this.map, { line: frame.line, column: frame.column - 1 });
    // What a map leaves out is the bundler's own glue.
    if (source === null) return { ...frame, library: true };
    return {
      name: frame.name.replace(/[\w$]+/g, (name) => this.originalName(name, frame)),
      url: scrubUrl(source),
      line,
      column: column + 1,
      library: isIgnored(this.map, source) || isPackaged(source) || isPackaged(frame.url),
    };
  }

  /** A map has no names for frames, so this reads the one at the nearest definition, by preference an earlier one. */
  private originalName(name: string, { line, column }: Frame): string {
    this.definitions ??= this.findDefinitions();
    const places = this.definitions.get(name) ?? [];
    const place =
      places.findLast((at) => at.line < line - 1 || (at.line === line - 1 && at.column < column)) ?? places[0];
    const segment = place && traceSegment(this.map, place.line, place.column);
    if (!segment || segment.length === 1 || segment[0] !== place.column) return name;
    if (segment.length === 5) return this.map.names[segment[4]];
    // Some minifiers give a method no name in the map, but its source has it.
    this.sourceLines[segment[1]] ??= this.map.sourcesContent?.[segment[1]]?.split('\n') ?? [];
    const source = this.sourceLines[segment[1]][segment[2]] ?? '';
    return /^(?!function\b)[\w$]+(?=\s*[(<=:])/.exec(source.slice(segment[3]))?.[0] ?? name;
  }

  private findDefinitions() {
    const definitions = new Map<string, { line: number; column: number }[]>();
    for (const [line, text] of this.code.split('\n').entries()) {
      for (const { 0: name, index: column } of text.matchAll(DEFINITION)) {
        const places = definitions.get(name) ?? [];
        definitions.set(name, places);
        places.push({ line, column });
      }
    }
    return definitions;
  }
}

/** Takes stacks back to the files that the user wrote. A frame whose map is missing or broken stays as it is. */
export class SourceMaps {
  private readonly scripts = new Map<string, Promise<MappedScript | undefined>>();

  constructor(private readonly files: Files) {}

  resolve(stack: Stack): Promise<Frame[]> {
    return Promise.all(stack.map((frame) => this.resolveFrame(frame).catch(() => frame)));
  }

  private async resolveFrame(frame: Frame): Promise<Frame> {
    const url = await this.files.findScript(frame.url);
    if (!url) return frame;
    if (!this.scripts.has(url)) this.scripts.set(url, this.load(url));
    return (await this.scripts.get(url))?.resolve(frame) ?? frame;
  }

  private async load(url: string): Promise<MappedScript | undefined> {
    const code = await this.files.read(url);
    // The lines of an inline script are those of its page, not of its map.
    if (!code || code.trimStart().startsWith('<')) return undefined;
    // A production build often leaves the comment out, and the map beside the file.
    const guess = this.files.missesShow ? undefined : `${scrubUrl(url)}.map`;
    const named = [...code.matchAll(MAP_COMMENT)].at(-1)?.[1] ?? guess;
    if (!named) return undefined;
    if (named.startsWith('data:')) return new MappedScript(code, new FlattenMap(decodeDataUrl(named), scrubUrl(url)));
    const mapUrl = new URL(named, url);
    // A page must not be able to send its reader to another host.
    const json = mapUrl.origin === new URL(url).origin && (await this.files.read(mapUrl.href));
    return json ? new MappedScript(code, new FlattenMap(json, scrubUrl(mapUrl.href))) : undefined;
  }
}
