/** A problem without the values in it, which change as a program shrinks. */
export const kindOf = (problem) => problem?.split(/[(:]/)[0].replace(/\d+/g, '');

const refusals = ({ trace }) => trace.filter((line) => line.includes(' // ')).length;

const isLoss = (line) => line === 'LOSE' || line === 'RESTORE';

/** Drops lines for as long as the same kind of problem stays, or until `deadline`. Returns the last failing result. */
export async function shrink(run, program, failure, deadline) {
  let { lines } = program;
  let smallest = failure;
  const keepIfFailing = async (fewer) => {
    if (fewer.length === lines.length || Date.now() > deadline) return false;
    const result = await run({ ...program, lines: fewer, stages: failure.stages });
    if (kindOf(result.problem) !== kindOf(failure.problem)) return false;
    // A program that must end exact need not once GL refuses its draws.
    if (program.exact && refusals(result) > refusals(failure)) return false;
    [lines, smallest] = [fewer, result];
    return true;
  };
  await keepIfFailing(lines.filter((line, at) => at < failure.trace.length || isLoss(line)));
  for (let size = lines.length >> 1; size; size >>= 1) {
    // From the end, so that the uses of an object go before the line that makes it.
    for (let end = lines.length; end > 0; end -= size) {
      await keepIfFailing(lines.filter((line, at) => at >= end || at < end - size || isLoss(line)));
    }
  }
  for (let loss = lines.length; loss--; ) {
    const restore = lines.indexOf('RESTORE', loss);
    if (lines[loss] === 'LOSE') await keepIfFailing(lines.filter((_, at) => at !== loss && at !== restore));
  }
  return smallest;
}
