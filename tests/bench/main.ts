import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { chromium } from '@playwright/test';
import { requireChromium } from '../../cli/chromium.ts';
import { launchOptions } from '../support/browser.ts';
import { startServer } from '../support/server.ts';
import { Lab, TOOLS } from './lab.ts';
import { ROWS } from './rows.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    tools: { type: 'string', default: Object.keys(TOOLS).join() },
    rounds: { type: 'string', default: '7' },
    'no-drawing': { type: 'boolean' },
  },
});
const tools = [...new Set(['native', ...values.tools.split(',')])];
const rounds = Number(values.rounds);
const rowsCalled = (word) => Object.keys(ROWS).filter((name) => name === word || name.startsWith(`${word}-`));
if (!(rounds >= 1) || tools.some((tool) => !TOOLS[tool]) || positionals.some((word) => rowsCalled(word).length === 0)) {
  console.error(`Usage: npm run bench -- [ROW...] [--tools A,B] [--rounds N] [--no-drawing]
Rows: ${Object.keys(ROWS).join(', ')}
Tools: ${Object.keys(TOOLS).join(', ')}`);
  process.exit(2);
}

const number = new Intl.NumberFormat('en-US', {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 2,
  roundingPriority: 'lessPrecision',
});
const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);

function cellText({ cells, unit, most, show }, tool) {
  const cell = cells[tool];
  if (!cell) return cell === null ? 'fails' : '';
  const shown = tool === 'native' ? 'value' : show;
  const text = number.format(cell[shown]) + (shown === 'ratio' ? '×' : ` ${unit}`);
  return cell[shown] > most[tool] ? `**${text}** (target ${most[tool]})` : text;
}

// Uncapped, or waiting for the display would hide a slower frame.
const args = [...launchOptions.args, '--disable-frame-rate-limit', '--disable-gpu-vsync'];
// In software an engine's frames are so slow that a round has too few of them to reach a steady state.
if (values['no-drawing']) args.push('--disable-gl-drawing-for-tests');
const browser = await chromium.launch({ executablePath: requireChromium(), args });
const server = await startServer();
const lab = new Lab({ browser, server, tools, rounds });
try {
  console.log(
    `Chromium ${browser.version()}, SwiftShader, ${cpus().length} ${process.arch} cores; medians of ${rounds} rounds.\n`,
  );
  printRow(['Measure', ...tools]);
  printRow(Array(tools.length + 1).fill('---'));
  for (const name of positionals.length > 0 ? positionals.flatMap(rowsCalled) : Object.keys(ROWS)) {
    for (const line of await ROWS[name](lab)) printRow([line.title, ...tools.map((tool) => cellText(line, tool))]);
    await lab.closePages();
  }
} finally {
  await browser.close();
  await server.close();
}
