import { fileURLToPath } from 'node:url';
import { defineConfig, mergeConfig, type Plugin, type UserConfig } from 'vite';
import { hotWrappers } from './scripts/hot-wrappers.ts';

export type Group = 'layer' | 'package' | 'extension' | 'cli' | 'demo';

export interface Target {
  /** `npm run build -- NAME` builds the target of that name, or every target of that group. */
  group: Group;
  config: UserConfig;
}

/** One self-contained classic script. Without `global`, the entry must export nothing. */
function script(entry: string, outDir: string, fileName: string, global?: string): UserConfig {
  return {
    build: {
      outDir,
      minify: 'terser',
      terserOptions: { ecma: 2020, compress: { passes: 2 } },
      lib: { entry, formats: ['iife'], name: global ?? 'unused', fileName: () => fileName },
      // Sloppy mode would make every wrapper allocate its `arguments`, and `var` would hide constants from the engine.
      rolldownOptions: { output: { intro: "'use strict';", topLevelVar: false } },
    },
  };
}

/** A few bytes do not matter here, so it takes the quicker minifier. */
function extensionScript(entry: string, fileName: string, more: UserConfig = {}): Target {
  const config = mergeConfig(script(entry, 'dist/chrome', fileName), { build: { minify: 'oxc' } });
  return { group: 'extension', config: mergeConfig(config, more) };
}

/** See injected/extension-workers.ts. */
const asFunction: Plugin = {
  name: 'as-function',
  generateBundle(_options, bundle) {
    for (const file of Object.values(bundle)) {
      if (file.type === 'chunk') file.code = `(function thisScript(pageTerms){${file.code}\n})();\n`;
    }
  },
};

/** ES modules that share their common code, left readable for the user's own bundler and debugger. */
function modules(entry: Record<string, string>, outDir: string): UserConfig {
  return {
    build: {
      outDir,
      emptyOutDir: true,
      minify: false,
      lib: { entry, formats: ['es'] },
      rolldownOptions: { output: { chunkFileNames: '[name]-[hash].js' } },
    },
  };
}

const OLD_BROWSERS = fileURLToPath(new URL('renderer-core/platform/old-browsers.ts', import.meta.url));

/** What a site ships must also run on an old TV, where the extension never does. */
const forSites = (config: UserConfig): UserConfig =>
  mergeConfig(config, {
    build: {
      rolldownOptions: {
        transform: {
          inject: {
            globalThis: [OLD_BROWSERS, 'realm'],
            'Object.fromEntries': [OLD_BROWSERS, 'fromEntries'],
            'Object.hasOwn': [OLD_BROWSERS, 'hasOwn'],
          },
        },
      },
    },
  });

/** Built in this order. */
export const targets: Record<string, Target> = {
  iife: { group: 'layer', config: forSites(script('injected/index.ts', 'dist', 'gpu-vitals.iife.js', 'GpuVitals')) },
  legacyIife: {
    group: 'package',
    config: mergeConfig(forSites(script('injected/index.ts', 'dist', 'gpu-vitals.legacy.iife.js', 'GpuVitals')), {
      build: { target: ['chrome69', 'safari13'], terserOptions: { ecma: 2018 } },
    }),
  },
  workerIife: {
    group: 'package',
    config: forSites(script('injected/worker.ts', 'dist', 'gpu-vitals.worker.iife.js', 'GpuVitals')),
  },
  esm: {
    group: 'package',
    config: forSites(
      modules(
        {
          index: 'injected/index.ts',
          auto: 'injected/auto.ts',
          worker: 'injected/worker.ts',
          monitor: 'injected/monitor.ts',
          webgl: 'injected/webgl.ts',
          webgpu: 'injected/webgpu.ts',
          // Not exported. As entries they get chunks of their own, which a site's bundler can leave out.
          shader: 'renderer-core/shader/shader.ts',
          'shader-effect': 'renderer-core/shader/shader-effect.ts',
        },
        'dist/esm',
      ),
    ),
  },
  pages: {
    group: 'extension',
    config: {
      build: {
        outDir: 'dist/chrome',
        emptyOutDir: true,
        license: { fileName: 'licenses.md' },
        rolldownOptions: {
          input: ['devtools', 'panel', 'grant'].map((page) => `extension/${page}/${page}.html`),
        },
      },
    },
  },
  background: extensionScript('extension/background/index.ts', 'background.js'),
  relay: extensionScript('extension/relay/index.ts', 'relay.js'),
  observe: extensionScript('injected/extension-page.ts', 'observe.js', { define: { SITE_MODE: "'observe'" } }),
  protect: extensionScript('injected/extension-page.ts', 'protect.js', { define: { SITE_MODE: "'protect'" } }),
  wrapWorkers: extensionScript('injected/extension-workers.ts', 'wrap-workers.js', { plugins: [asFunction] }),
  command: {
    group: 'cli',
    config: mergeConfig(modules({ main: 'cli/main.ts', playwright: 'cli/playwright.ts' }, 'dist/cli'), {
      // Its other libraries are bundled, so that a site that installs the package gets none of them.
      ssr: { noExternal: true, external: ['playwright-core', '@playwright/test'] },
      build: { ssr: true, license: { fileName: 'licenses.md' } },
    }),
  },
  probe: {
    group: 'cli',
    config: mergeConfig(script('cli/page/probe.ts', 'dist/cli', 'probe.js', 'GpuVitalsProbe'), {
      build: { minify: 'oxc' },
    }),
  },
  demo: {
    group: 'demo',
    config: {
      root: 'demo',
      build: {
        outDir: '../dist/demo',
        emptyOutDir: true,
        minify: false,
        rolldownOptions: { input: ['demo/index.html', 'demo/webgpu.html'] },
      },
    },
  },
};

const shared: UserConfig = {
  publicDir: false,
  plugins: [hotWrappers],
  logLevel: 'warn',
  build: {
    target: 'es2022',
    emptyOutDir: false,
    modulePreload: false,
    reportCompressedSize: false,
    rolldownOptions: { checks: { bundlerTimings: false } },
  },
};

export function configOf(name: string): UserConfig {
  const target = targets[name];
  if (!target) throw new Error(`No build target "${name}". Use one of: ${Object.keys(targets).join(', ')}.`);
  return mergeConfig(shared, target.config);
}

/** `vite build --mode TARGET --watch` rebuilds one target on every change. */
export default defineConfig(({ mode }) => configOf(mode));
