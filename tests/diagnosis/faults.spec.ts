import { expect, test } from '../support/test.ts';
import { casesOf } from './support.ts';

const [INVALID_ENUM, INVALID_VALUE, INVALID_OPERATION] = [0x500, 0x501, 0x502];
const ERRORS_PAST_LIMITS = {
  MAX_TEXTURE_SIZE: INVALID_VALUE,
  MAX_CUBE_MAP_TEXTURE_SIZE: INVALID_VALUE,
  MAX_RENDERBUFFER_SIZE: INVALID_VALUE,
  MAX_3D_TEXTURE_SIZE: INVALID_VALUE,
  MAX_ARRAY_TEXTURE_LAYERS: INVALID_VALUE,
  MAX_SAMPLES: INVALID_OPERATION,
  MAX_VERTEX_ATTRIBS: INVALID_VALUE,
  MAX_COMBINED_TEXTURE_IMAGE_UNITS: INVALID_ENUM,
  MAX_TEXTURE_IMAGE_UNITS: INVALID_OPERATION,
  MAX_FRAGMENT_UNIFORM_VECTORS: INVALID_OPERATION,
  MAX_COLOR_ATTACHMENTS: INVALID_ENUM,
  MAX_DRAW_BUFFERS: INVALID_VALUE,
  MAX_UNIFORM_BUFFER_BINDINGS: INVALID_VALUE,
};
const ENFORCED = {
  limits: Object.fromEntries(Object.entries(ERRORS_PAST_LIMITS).map(([name, error]) => [name, [true, 0, error]])),
  extension: [false, false],
};

function checkInBothModes(check) {
  check(
    'weakerLimits',
    'a weaker GPU is enforced from the next restore, until one after it is disarmed',
    ({ result }) => {
      expect(result.before).toBeGreaterThan(256);
      expect(result.after).toEqual(ENFORCED);
      expect(result.again).toBe(result.before);
    },
  );

  check('disposedMeanwhile', 'a switch resolves although the page disposes of the context', ({ result }) => {
    expect(result).toMatchObject([{ cycle: 1, recoveredBy: null }]);
  });

  check('droppedMeanwhile', 'a switch resolves although the page has dropped the context', ({ result }) => {
    expect(result).toMatchObject([{ verdict: 'failed' }]);
  });

  check('uninstalledMeanwhile', 'a switch resolves on uninstall, and the context still comes back', ({ result }) => {
    expect(result).toMatchObject({ reports: [{ verdict: 'unknown' }], lost: false });
  });
}

test.describe('observe', () => {
  const check = casesOf('faults', { mode: 'observe', restoreDeadlineMs: 1000 });
  checkInBothModes(check);

  check(
    'lostAtThirdCall',
    'the Nth call loses the context once, fast paths included, and disarms itself',
    ({ result, events }) => {
      expect(result).toEqual(['alive', 'alive', 'lost', 'lost', 'event']);
      expect(events('faults').map(({ armed }) => armed)).toEqual([{ loseAtCall: 3 }, {}]);
      expect(events('contextLost')).toMatchObject([{ cause: 'simulated', stack: expect.any(Array) }]);
    },
  );

  check('deletesThrow', 'deletes throw for as long as that is armed', ({ result }) => {
    expect(result).toEqual({ armed: expect.stringContaining('deleteProgram'), afterCycle: result.armed });
  });

  check('oneOfTwo', 'only the chosen context is lost', ({ result }) => expect(result).toEqual([0, 1]));

  check('longOutage', 'the verdict waits for an outage longer than the deadline', ({ verdicts, events }) => {
    expect(verdicts).toEqual(['recovered']);
    expect(events('contextRestored')[0].outageMs).toBeGreaterThan(1000);
  });

  check('badOptions', 'bad options are refused by name, and nothing is armed or lost', ({ result, events }) => {
    expect(result).toEqual(
      [
        'faults must be an object',
        'faults.loseAtCall must be a whole number, 1 or more',
        'faults has no loseAtcall',
        'faults.deletesThrow must be true or false',
        'MAX_TEXTURE_SIZE must be a whole number',
        'limits has no MAX_VARYING_VECTORS',
        'withoutExtensions must be a list of names',
        'needs both bytes and onExceeded',
        'options.outageMs must be a number from 0',
        'options.repeat must be a whole number',
        'never restored cannot be lost again',
        'no context has the id nobody',
      ].map((text) => expect.stringContaining(text)),
    );
    expect([...events('faults'), ...events('contextLost')]).toEqual([]);
  });
});

test.describe('protect', () => {
  const check = casesOf('faults', { mode: 'protect', restoreDeadlineMs: 3000 });

  check('lostAtAnyCall', 'a loss at any call of set-up or drawing leaves the same picture', ({ result, verdicts }) => {
    expect(result).toEqual({ wrong: [], heard: 0 });
    expect(verdicts).toEqual(Array(7).fill('recovered'));
  });

  checkInBothModes(check);

  check('weakerStandIn', 'the stand-in is as weak as the GPU that comes back', ({ result, events }) => {
    expect(result).toEqual(ENFORCED);
    expect(events('handOver')).toEqual([]);
  });

  check(
    'tooWeak',
    'a GPU without room for what is in use is handed over, with the reason',
    ({ result, events, codes }) => {
      expect(events('handOver')).toMatchObject([
        { reason: 'weakerGpu', detail: expect.stringMatching(/OES_texture_float.*512x512/) },
      ]);
      expect(result, 'lost events that the page heard').toBe(1);
      expect(events('verdict')).toMatchObject([{ verdict: 'recovered', recoveredBy: 'page' }]);
      expect(codes).toEqual(['weakerGpu']);
    },
  );

  check('lostAtStartUp', 'a loss during start-up gives true answers and the same picture', ({ result, verdicts }) => {
    expect(result).toEqual({ answers: [23, false], same: true });
    expect(verdicts).toEqual(['recovered']);
  });

  check(
    'deletesThrow',
    'a driver whose deletes throw reaches neither the page nor the recovery',
    ({ result, events }) => {
      expect(result).toEqual({});
      expect(events('verdict')).toMatchObject([{ verdict: 'recovered', recoveredBy: 'layer' }]);
    },
  );

  check('neverRestored', 'a restore that never comes is handed over, and has failed', ({ result, events }) => {
    expect(events('handOver')).toMatchObject([{ reason: 'noRestore' }]);
    expect(result).toMatchObject([{ verdict: 'failed', recoveredBy: null }]);
  });

  check('protectedPicture', "the layer's verdicts have thumbnails too", ({ result }) => {
    const image = expect.stringMatching(/^data:image\/png;base64,/);
    const report = { verdict: 'recovered', recoveredBy: 'layer', before: image, after: image, difference: 0 };
    expect(result).toMatchObject([report, report]);
  });
});
