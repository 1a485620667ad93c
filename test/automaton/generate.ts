// Seeded regexes and texts over a few characters, so that matches and near misses are both common.

const CHARACTERS = [..."aabbABks_1 -.\n", "é", "É", "ſ", "\u212a", "σ", "ς", "Σ", "ß", "\u2028", "中", "😀", "𐐀", "𐐨"];
const SETS =
  String.raw`. \d \D \w \W \s \S [ab] [^a] [a-z] [^A-Z] [\W1] [^\w-] [à-ÿ] [^] [] \p{L} \p{Lu} \P{Ll} [^\p{Lu}k] \p{Script=Greek} [😀-😎] \u{10400}`.split(
    " ",
  );
const ASSERTIONS = ["^", "$", "\\b", "\\B"];
const REPEATS = ["*", "+", "?", "*?", "{2}", "{0}", "{1,3}", "{2,}", "{0,2}", "{2,4}", "{3,}"];
const LITERAL_KINDS = ["equals", "startsWith", "endsWith", "contains"];

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

export function generator(seed) {
  const below = (bound) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * bound);
  };
  const pick = (items) => items[below(items.length)];
  const several = (most, make) => Array.from({ length: 1 + below(most) }, make);
  const text = (most) => Array.from({ length: below(most + 1) }, () => pick(CHARACTERS)).join("");
  const term = (depth) => {
    const roll = below(10);
    if (roll === 0) return pick(ASSERTIONS);
    const atom = roll < 3 && depth > 0 ? `(${regex(depth - 1)})` : roll < 6 ? pick(SETS) : escaped(pick(CHARACTERS));
    return below(3) === 0 ? atom + pick(REPEATS) : atom;
  };
  const regex = (depth) => several(2, () => several(4, () => term(depth)).join("")).join("|");
  const pattern = () => {
    const ignoreCase = below(3) === 0;
    if (below(4) === 0) return { kind: pick(LITERAL_KINDS), text: text(3), ignoreCase };
    // The tail makes the DFA too large, so that the nodes are simulated.
    const source = below(12) === 0 ? `(${regex(1)})|a[^1]{14}b` : regex(2);
    return { kind: "matches", text: below(4) === 0 ? `^(${source})$` : source, ignoreCase };
  };
  return { below, pick, several, text, pattern };
}

/** What JavaScript says of a pattern. */
export function javaScriptTest({ kind, text, ignoreCase }) {
  const start = kind === "equals" || kind === "startsWith" ? "^" : "";
  const end = kind === "equals" || kind === "endsWith" ? "$" : "";
  const source = kind === "matches" ? text : start + escaped(text) + end;
  // Left to search by itself, V8 also tries `\B` between the halves of a surrogate pair, which the standard does not.
  const regex = new RegExp(`^[^]*?(?:${source})`, ignoreCase ? "iu" : "u");
  return (subject) => regex.test(subject);
}
