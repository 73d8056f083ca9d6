const COLUMNS = {
  scene: 'Scene',
  unprotected: 'Unprotected',
  'cycle 1': 'Protected',
  'cycle 3': 'After three crashes',
  verdict: 'Verdict',
};

/** A Playwright reporter that prints the matrix as a Markdown table. */
export default class Table {
  onBegin(_config, suite) {
    this.tests = suite.allTests();
  }

  rowOf({ annotations, status }) {
    const cells = Object.keys(COLUMNS).map(
      (type) => annotations.findLast((note) => note.type === type)?.description ?? '',
    );
    return [...cells, status];
  }

  onEnd() {
    const head = [...Object.values(COLUMNS), 'Result'];
    const body = this.tests.flatMap(({ results }) => results.map(this.rowOf));
    const rows = [head, head.map(() => '---'), ...body];
    console.log(`\n${rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
  }
}
