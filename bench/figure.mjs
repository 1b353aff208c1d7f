/**
 * Prints one measured figure beside its peer and its target, and fails the process when it falls short.
 * `ours` and `peer` are text with units. `value` is the number that `atLeast` or `atMost` bounds.
 */
export function figure(name, { ours, peer, value, unit = "", atLeast, atMost }) {
  const bounded = atLeast !== undefined || atMost !== undefined;
  const met = value >= (atLeast ?? -Infinity) && value <= (atMost ?? Infinity);
  if (bounded && !met) process.exitCode = 1;
  const parts = [
    ours,
    peer && `peer ${peer}`,
    value !== undefined && `${Number(value.toPrecision(3))}${unit}`,
    bounded && `target ${atLeast === undefined ? `≤ ${atMost}` : `≥ ${atLeast}`}${unit}`,
  ];
  console.log(`  ${bounded ? (met ? "ok   " : "SHORT") : "     "} ${name}: ${parts.filter(Boolean).join(" · ")}`);
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Milliseconds that `work` takes. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
