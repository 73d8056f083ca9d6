const COMMENT = /\/\/.*|\/\*[^*]*(?:\*(?!\/)[^*]*)*\*\//g;
const DECLARATION =
  /(?:@\s*(?:group|binding)\s*\(\s*\d+[iu]?\s*\)\s*){2}var\s*(?:<\s*storage\s*,\s*read_write|\w+\s*:\s*texture_storage)/g;
const WRITABLE_KIND = /<\s*storage\s*,\s*read_write|texture_storage/g;
const POINTER = /\bptr\s*<\s*storage\s*,/g;

/** The bindings that a WGSL module may write, by group. Undefined if it declares one in a way that we cannot read. */
export function writableBindings(source: string): number[][] | undefined {
  const code = source.replace(COMMENT, ' ').replace(POINTER, '');
  const declarations = code.match(DECLARATION) ?? [];
  if (declarations.length !== (code.match(WRITABLE_KIND)?.length ?? 0)) return;
  const groups: number[][] = [];
  for (const declaration of declarations) {
    const [group, binding] = [/group\D+(\d+)/, /binding\D+(\d+)/].map((pattern) =>
      Number(pattern.exec(declaration)?.[1]),
    );
    groups[group] = [...(groups[group] ?? []), binding];
  }
  return groups;
}
