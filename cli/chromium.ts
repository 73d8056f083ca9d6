import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome-stable', 'google-chrome'];

/** Without the first two, Chromium blocks WebGL for a site after its second real loss. */
export const CHROMIUM_ARGS = [
  '--disable-domain-blocking-for-3d-apis',
  '--disable-gpu-process-crash-limit',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** Software rendering: the same pixels on every machine, with or without a GPU. */
export const SOFTWARE_GL_ARGS = ['--use-angle=swiftshader', '--enable-unsafe-swiftshader'];

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export function findOnPath(commands: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  return commands.flatMap((command) => folders.map((folder) => path.join(folder, command))).find(isProgram);
}

/** The `CHROMIUM` variable, else the first on PATH, else Playwright's own build. */
export function findChromium(): string | undefined {
  const named = process.env.CHROMIUM;
  if (!named) return findOnPath(COMMANDS) ?? [chromium.executablePath()].find(isProgram);
  const found = isProgram(named) ? named : findOnPath([named]);
  if (!found) throw new Error(`CHROMIUM is set to "${named}", which is not a program.`);
  return found;
}

export function requireChromium(): string {
  const found = findChromium();
  if (found) return found;
  throw new Error(
    'No Chromium was found. Run "npx playwright-core install chromium", put chromium on PATH, ' +
      'or set CHROMIUM to the path of Chromium, Chrome or Edge.',
  );
}
