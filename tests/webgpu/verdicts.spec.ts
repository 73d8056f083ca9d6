import { callerOf, casesOf, expect, test } from './support.ts';

function declareCases(crashes) {
  const check = casesOf('verdicts', { mode: 'observe', crashes });
  // After a real crash, Chromium ends a page that mixes the objects of two devices, with or without the layer.
  const checkMixing = crashes ? () => {} : check;
  const expectOutcome = ({ verdicts, codes }, verdict, expected = []) =>
    expect({ verdict: verdicts.at(-1), codes: codes.filter((code) => code !== 'gpuOnlyContent') }).toEqual({
      verdict,
      codes: expected,
    });

  check('deaf', 'a page that never listens fails, and is shown to go on with its dead device', (outcome) => {
    expectOutcome(outcome, 'failed', ['deadDeviceUsed', 'lossNotHandled']);
    expect(outcome.events('contextLost')).toMatchObject([
      { cause: crashes ? 'gpuReset' : 'simulated', certain: !crashes },
    ]);
    expect(callerOf(outcome.findings('lossNotHandled')[0])).toBe('setUp');
    expect(callerOf(outcome.findings('deadDeviceUsed')[0])).toBe('draw');
    expect(outcome.result.rows).toMatchObject([{ api: 'webgpu', state: 'lost', generation: 0, memUsed: 0 }]);
  });

  check('logs', 'listening is not recovering', (outcome) => {
    expectOutcome(outcome, 'failed', ['deviceNotReplaced']);
    expect(outcome.result.heard).toEqual(['unknown']);
  });

  check('still', 'a replacement takes over the row, and the same picture is a recovery', (outcome) => {
    expectOutcome(outcome, 'recovered');
    expect(outcome.result.rows).toMatchObject([
      { state: 'alive', generation: 1, memUsed: 516, drawingBuffer: 64 * 48 * 4 },
    ]);
    expect(outcome.events('contextRestored')).toMatchObject([{ cycle: 1, recoveredBy: 'page' }]);
    const [{ before, after, difference, recoveredBy }] = outcome.events('verdict');
    expect([after, difference, recoveredBy]).toEqual([before, 0, 'page']);
    expect(before.length).toBeGreaterThan(300);
  });

  check('moving', 'a page that draws on until its new device comes has made no mistake', (outcome) =>
    expectOutcome(outcome, 'recovered'),
  );

  for (const [name, title] of [
    ['halfFloats', 'a canvas of half floats is compared too'],
    ['swapped', 'a new canvas is held against the one that it replaces'],
  ]) {
    check(name, title, (outcome) => {
      expectOutcome(outcome, 'recovered');
      expect(outcome.events('verdict')[0].reason).toBe('The picture is the same as before.');
    });
  }

  check('adapter', 'a used adapter gives no second device', (outcome) => {
    expectOutcome(outcome, 'failed', ['adapterReused']);
    expect(callerOf(outcome.findings('adapterReused')[0])).toBe('setUp');
  });

  checkMixing('configure', 'one canvas of two that is not configured again is a failure', (outcome) => {
    expectOutcome(outcome, 'failed', ['canvasNotConfigured']);
    expect(outcome.findings('canvasNotConfigured').map(callerOf)).toEqual(['configure']);
  });

  check('bake', 'a texture that is not rendered again is named', (outcome) => {
    expectOutcome(outcome, 'partly', ['gpuContentLost']);
    expect(outcome.findings('gpuContentLost')[0].createdAt[0].name).toBe('textureOf');
    expect(outcome.events('verdict')[0]).toMatchObject({ difference: expect.closeTo(0.5, 1), counts: { missing: 1 } });
    expect(outcome.events('verdict')[0].resources[0]).toMatchObject({ label: 'baked', state: 'missing' });
  });

  check('upload', 'a texture that is not uploaded again is found in a moving picture', (outcome) => {
    expectOutcome(outcome, 'partly', ['readWhileEmpty']);
    expect(outcome.findings('readWhileEmpty')[0].detail).toContain('uploaded');
  });

  checkMixing('pipeline', 'an object of the lost device is found where it is used', (outcome) => {
    expectOutcome(outcome, 'failed', ['staleObject']);
    expect(outcome.findings('staleObject').map(callerOf)).toEqual(['paint']);
  });

  checkMixing('queue', "so is the lost device's queue", (outcome) => {
    expectOutcome(outcome, 'partly', ['deadDeviceUsed', 'readWhileEmpty']);
    expect(outcome.findings('deadDeviceUsed')[0].detail).toContain('writeBuffer');
  });

  check('draw', 'a new device that never draws to the canvas is a failure', (outcome) =>
    expectOutcome(outcome, 'failed', ['notRedrawn']),
  );

  check('computesOnce', 'a device with no canvas recovers by working again', (outcome) =>
    expectOutcome(outcome, 'recovered'),
  );

  check('simulates', 'a simulation that starts again is not called recovered', (outcome) => {
    expectOutcome(outcome, 'unknown', ['accumulatedContentLost']);
  });

  if (crashes) {
    check('wiped', 'a texture that is filled from a wiped canvas is empty', (outcome) => {
      expectOutcome(outcome, 'partly', ['readWhileEmpty']);
      expect(outcome.findings('readWhileEmpty')[0].detail).toContain('a canvas that is blank');
    });
  }

  check('busyBrowser', 'a page is not blamed while the browser is slow to give it a device', ({ verdicts }) =>
    expect(verdicts).toEqual(['recovered']),
  );

  if (!crashes) {
    check('stalled', 'an animation that stalled before the loss is not taken for a still picture', (outcome) =>
      expectOutcome(outcome, 'recovered'),
    );
  }

  check('probe', 'a device that was never used raises no alarm', (outcome) => expectOutcome(outcome, 'unknown'));

  check('two', 'of two lost devices, the replacement is linked to its own', ({ result, verdicts }) => {
    expect(result).toEqual(['lost 0', 'alive 1']);
    expect(verdicts.sort()).toEqual(['failed', 'recovered']);
  });
}

test.describe('through a real crash', () => declareCases(true));
test.describe('through a simulated loss', () => declareCases(false));
