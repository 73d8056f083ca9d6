import { CHROMIUM_ARGS, findOnPath, requireChromium, SOFTWARE_GL_ARGS } from '../../cli/chromium.ts';

/**
 * The same engine and GPU process without the browser's own windows, which take longer to paint in software than most
 * tests take to run.
 */
const headlessShell = process.env.CHROMIUM ? undefined : findOnPath(['chromium-headless-shell']);

export const launchOptions = {
  executablePath: headlessShell ?? requireChromium(),
  args: [...CHROMIUM_ARGS, ...SOFTWARE_GL_ARGS],
};

/** As stock Chromium does, this one blocks a site's WebGL at its second GPU reset. */
export const blockingLaunchOptions = {
  ...launchOptions,
  args: launchOptions.args.filter((flag) => !flag.includes('domain-blocking')),
};
