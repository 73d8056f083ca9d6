const COLUMNS = {
  scene: 'Scene',
  unprotected: 'Unprotected',
  'cycle 1': 'Protected',
  'cycle 3': 'After three crashes',
  verdict: 'Verdict',
};

/** A Playwright reporter that prints the matrix as a Markdown table. */
export default class Table {
  rows = [[...Object.values(COLUMNS), 'Result'], Array(Object.keys(COLUMNS).length + 1).fill('---')];

  onTestEnd(_test, { annotations, status }) {
    const cells = Object.keys(COLUMNS).map(
      (type) => annotations.findLast((note) => note.type === type)?.description ?? '',
    );
    this.rows.push([...cells, status]);
  }

  onEnd() {
    console.log(`\n${this.rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
  }
}
