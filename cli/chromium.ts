import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { REPEATED_CRASH_ARGS } from './crash-flags.ts';

const COMMANDS = ['chromium', 'chromium-browser'];
/** Google Chrome loads no extension from the command line, so it serves for the check alone. */
const CHROME = [
  'google-chrome-stable',
  'google-chrome',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
];

export const CHROMIUM_ARGS = [
  ...REPEATED_CRASH_ARGS,
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export { SOFTWARE_GL_ARGS, WEBGPU_ARGS } from './software-flags.ts';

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
  return commands.flatMap((command) => folders.map((folder) => path.resolve(folder, command))).find(isProgram);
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
  const found = findChromium() ?? findOnPath(CHROME);
  if (found) return found;
  throw new Error(
    'No Chromium was found. Run "npx playwright-core install chromium", put chromium on PATH, ' +
      'or set CHROMIUM to the path of Chromium, Chrome or Edge.',
  );
}
