export const visit = (fields = {}) => ({
  format: 'gpu-vitals-report',
  formatVersion: 1,
  kind: 'visit',
  visitId: 'v',
  time: Date.UTC(2026, 0, 2),
  release: '1.0',
  browser: 'Chrome 140',
  os: 'Android',
  gpu: 'Mali-G52',
  api: 'webgl2',
  mode: 'protect',
  ...fields,
});

export const incident = (fields = {}) =>
  visit({
    kind: 'incident',
    cause: 'gpuReset',
    outcome: 'recovered',
    recoveredBy: 'layer',
    recoveryMs: 1200,
    label: 'canvas#map',
    contextsLost: 1,
    memUsed: 4096,
    nth: 1,
    nthOfCause: 1,
    ...fields,
  });

export const jsonLines = (values) => `${values.map((value) => JSON.stringify(value)).join('\n')}\n`;
