import fc from "fast-check";

/** Seeded samples of an arbitrary. `REMIT_FUZZ=100` makes a hundred times as many. */
export function samplesOf(arbitrary, count) {
  return fc.sample(arbitrary, { seed: 1, numRuns: count * Number(process.env.REMIT_FUZZ ?? 1) });
}

/** Up to `most` of the pieces, in any order. */
export function textFrom(pieces, most, separator = "") {
  return fc.array(fc.constantFrom(...pieces), { maxLength: most, size: "max" }).map((some) => some.join(separator));
}

export function joined(...arbitraries) {
  return fc.tuple(...arbitraries).map((parts) => parts.join(""));
}
