import { CHROMIUM_ARGS, requireChromium, SOFTWARE_GL_ARGS } from '../../cli/chromium.ts';

export const launchOptions = { executablePath: requireChromium(), args: [...CHROMIUM_ARGS, ...SOFTWARE_GL_ARGS] };
