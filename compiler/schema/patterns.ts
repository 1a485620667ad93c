// Brings a `pattern`, as schema generators write it, within what an automaton can search for.

import { RegExpParser } from "@eslint-community/regexpp";

/** Python and Java accept spellings that a Unicode regex refuses: `\_`, `[\w-.]` and `(?P<name>…)`. */
export function inUnicodeSyntax(written: string): string {
  return written.replace(/\\[wds]-|\\.|\(\?P<(?=\w+>)/gs, (piece) => {
    if (piece.startsWith("(")) return "(?<";
    if (piece.endsWith("-")) return `${piece.length === 3 ? piece.slice(0, 2) : ""}\\x2d`;
    return /[ !"#%&',:;<=>@_`~]/.test(piece.slice(1)) ? piece.slice(1) : piece;
  });
}

/** `^(?=A)(?!B)C` matches where `^A` and `^C` do and `^B` does not. Any other regex is the one that is required. */
export function splitLookaheads(regex: string): { required: string[]; refused: string[] } {
  const [start, ...elements] = elementsOf(regex);
  const required: string[] = [];
  const refused: string[] = [];
  let rest = regex;
  for (const element of start?.raw === "^" ? elements : []) {
    if (element.type !== "Assertion" || element.kind !== "lookahead") break;
    (element.negate ? refused : required).push(`^(?:${element.alternatives.map(({ raw }) => raw).join("|")})`);
    rest = `^${regex.slice(element.end)}`;
  }
  return { required: [...required, rest], refused };
}

function elementsOf(regex: string) {
  try {
    const [only, other] = new RegExpParser().parsePattern(regex, 0, regex.length, { unicode: true }).alternatives;
    return only && !other ? only.elements : [];
  } catch {
    // The mistake is reported when the regex is checked whole.
    return [];
  }
}
