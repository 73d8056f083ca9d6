import { expect, MB, OUT_OF_MEMORY, test } from './support.ts';

const run = (page, onExceeded, perFrame = 4) =>
  page.evaluate(
    async ([onExceeded, perFrame]) => {
      budget(64, onExceeded);
      let resident = 0;
      const afterEach = () => {
        resident = Math.max(resident, vitals.contexts()[0].resident);
      };
      await gallery.load({ afterEach, perFrame });
      const wrong = await gallery.tour({ afterEach });
      await kit.rest();
      return {
        wrong,
        resident,
        peak: driver.peak,
        errors: kit.errorsOf(gallery.gl),
        incidents: kit.eventsOf('outOfMemory'),
      };
    },
    [onExceeded, perFrame],
  );

test('under a 64 MB budget, an observed 256 MB gallery loses most of its images in one incident', async ({
  page,
  openGallery,
}) => {
  await openGallery({ mode: 'observe' });
  const { wrong, peak, errors, incidents } = await run(page, 'error');
  // The vertex buffer takes the last image's room.
  expect(wrong).toHaveLength(49);
  expect(peak).toBe(60 * MB);
  expect(errors).toEqual([OUT_OF_MEMORY]);
  expect(incidents).toMatchObject([{ incident: 1, source: 'simulated', memUsed: 60 * MB + 24 }]);
  const { folded, released } = await page.evaluate(() => ({
    folded: kit.eventsOf('errorsFolded'),
    released: kit.eventsOf('memoryReleased'),
  }));
  expect(folded.at(-1)).toMatchObject({ incident: 1, errors: { OUT_OF_MEMORY: 48 } });
  expect(released).toEqual([]);
});

for (const [api, perFrame] of [
  ['webgl2', 4],
  ['webgl', 64],
]) {
  test(`a protected ${api} gallery shows every image within the budget, ${perFrame} uploads a frame`, async ({
    page,
    openGallery,
  }) => {
    await openGallery({ query: `api=${api}`, copyBudget: 512 * MB });
    const { wrong, resident, peak, errors, incidents } = await run(page, 'error', perFrame);
    expect(wrong).toEqual([]);
    expect(errors).toEqual([]);
    expect(resident).toBeLessThanOrEqual(64 * MB);
    expect(peak).toBeLessThanOrEqual(64 * MB);
    expect(incidents).toHaveLength(1);
    const { last, bytes, tooLarge } = await page.evaluate(() => ({
      last: kit.memory(),
      bytes: driver.bytes,
      tooLarge: kit.findings('workingSetTooLarge'),
    }));
    expect(last).toMatchObject({ memUsed: 256 * MB + 24, resident: bytes + 24 });
    expect(last.largest).toHaveLength(50);
    expect(tooLarge).toEqual([]);
  });
}

test('a budget that loses the context costs a protected gallery one loss and no image', async ({
  page,
  openGallery,
}) => {
  await openGallery({ copyBudget: 512 * MB });
  const { wrong, errors, incidents } = await run(page, 'loss');
  expect(wrong).toEqual([]);
  expect(errors).toEqual([]);
  expect(incidents).toMatchObject([{ source: 'simulated' }]);
  const after = await page.evaluate(async () => {
    const [verdict] = await kit.skipUntil(() => kit.eventsOf('verdict').length && kit.eventsOf('verdict'));
    return { verdict, wrong: await gallery.tour(), losses: kit.eventsOf('contextLost'), context: vitals.contexts()[0] };
  });
  expect(after).toMatchObject({
    verdict: { verdict: 'recovered', recoveredBy: 'layer' },
    wrong: [],
    losses: [{ cause: 'outOfMemory', certain: true }],
  });
  expect(after.context.resident).toBeLessThanOrEqual(64 * MB);
});
