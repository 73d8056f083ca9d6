import { WebglAddon } from '@xterm/addon-webgl';
import { Terminal } from '@xterm/xterm';
import styles from '@xterm/xterm/css/xterm.css?inline';
import { run } from './page.js';

run({
  async terminal({ parent }) {
    document.head.append(Object.assign(document.createElement('style'), { textContent: styles }));
    const terminal = new Terminal({ cols: 40, rows: 15, fontSize: 16 });
    terminal.open(parent);
    terminal.loadAddon(new WebglAddon());
    const lines = Array.from(
      { length: 14 },
      (_, line) => `\x1b[${31 + (line % 7)}m${line} The quick brown fox \x1b[7m jumps \x1b[0m`,
    );
    await new Promise((resolve) => terminal.write(lines.join('\r\n'), resolve));
    return { draw: () => terminal.refresh(0, terminal.rows - 1) };
  },
});
