import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect, onTestFinished, test } from 'vitest';

const PAGES = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

const tokensOf = (page) => new MarkdownIt().parse(readFileSync(page, 'utf8'), {});

/** As GitHub names them. */
function anchorsOf(page) {
  return tokensOf(page)
    .filter((_, index, tokens) => tokens[index - 1]?.type === 'heading_open')
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
}

function relativeLinksOf(page) {
  return tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .map((token) => token.attrGet('href') ?? token.attrGet('src'))
    .filter((href) => href && !URL.canParse(href))
    .map((href) => {
      const [target, anchor] = href.split('#');
      return { page, file: target ? path.posix.join(path.posix.dirname(page), target) : page, anchor };
    });
}

const links = PAGES.flatMap(relativeLinksOf);

test('every relative link leads to a file, and every anchor to a heading', () => {
  const broken = links.filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)));
  expect(broken).toEqual([]);
});

test('the README links to every page', () => {
  const linked = relativeLinksOf('README.md').map(({ file }) => file);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual(['README.md']);
});

test('all that the pages link to is in the package', () => {
  const files = [...new Set(links.map(({ file }) => file))];
  // Packs a copy without scripts, since `npm pack` would build.
  const copy = mkdtempSync(path.join(tmpdir(), 'gpu-vitals-docs-'));
  onTestFinished(() => rmSync(copy, { recursive: true }));
  const { scripts: _, ...manifest } = JSON.parse(readFileSync('package.json', 'utf8'));
  for (const file of files) cpSync(file, path.join(copy, file));
  writeFileSync(path.join(copy, 'package.json'), JSON.stringify(manifest));

  const [tarball] = JSON.parse(execFileSync('npm', ['pack', '--dry-run', '--json'], { cwd: copy, encoding: 'utf8' }));
  const packed = tarball.files.map((file) => file.path);
  expect(files.filter((file) => !packed.includes(file))).toEqual([]);
}, 60_000);
