import { build } from 'vite';

/** Minifies this page into `outDir`, with its map beside the script. */
export const buildMappedPage = (outDir) =>
  build({
    root: import.meta.dirname,
    base: './',
    configFile: false,
    logLevel: 'silent',
    build: { outDir, sourcemap: true, modulePreload: false },
  });
