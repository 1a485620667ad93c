import fc from "fast-check";

/** How many cases a generated test tries: the usual few, or `REMIT_RUNS`. */
export function runs(usual) {
  return Number(process.env.REMIT_RUNS ?? usual);
}

/** Seeded samples of an arbitrary. */
export function samplesOf(arbitrary, count) {
  return fc.sample(arbitrary, { seed: 1, numRuns: runs(count) });
}

/** Up to `most` of the pieces, in any order. */
export function textFrom(pieces, most, separator = "") {
  return fc.array(fc.constantFrom(...pieces), { maxLength: most, size: "max" }).map((some) => some.join(separator));
}

export function joined(...arbitraries) {
  return fc.tuple(...arbitraries).map((parts) => parts.join(""));
}
