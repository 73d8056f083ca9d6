import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** On Linux, Firefox and WebKit have no WebGL without an X display. */
export async function startDisplay() {
  if (process.platform !== 'linux') return { env: {}, stop() {} };
  const xvfb = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1400x1000x24', '-nolisten', 'tcp'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  await once(xvfb, 'spawn');
  const [number] = await once(xvfb.stdout, 'data');
  return { env: { DISPLAY: `:${String(number).trim()}`, MOZ_ENABLE_WAYLAND: '0' }, stop: () => xvfb.kill() };
}
