/** Each row is a name, a ratio, and the `least` or `most` that it should be. */
export function showTargets(rows) {
  const shown = rows.map(([name, ratio, { least = 0, most }]) => [
    name,
    {
      ratio: Number(ratio.toFixed(2)),
      target: most === undefined ? `at least ${least}` : `at most ${most}`,
      met: ratio >= least && ratio <= (most ?? ratio),
    },
  ]);
  console.table(Object.fromEntries(shown));
}
