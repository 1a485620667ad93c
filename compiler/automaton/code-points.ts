// Sets of code points. Unicode's properties and case folding are read from the host's own RegExp, so they
// need no tables here and cannot disagree with JavaScript's.

/** Ascending edges: a run of members starts at each even position and stops before the next. */
export type CodePoints = readonly number[];

export const ASCII_END = 0x80;
export const SURROGATES_START = 0xd800;
export const SURROGATES_END = 0xe000;
export const UNICODE_END = 0x110000;
/** No letter from here on has another case. */
const CASED_END = 0x20000;
const LONG_S = 0x17f;
const KELVIN_SIGN = 0x212a;

export function range(first: number, last = first): CodePoints {
  return [first, last + 1];
}

function oneOf(characters: string): CodePoints {
  return union(Array.from(characters, (character) => range(character.codePointAt(0) as number)));
}

export const DIGITS = oneOf("0123456789");
export const WORD = union([DIGITS, oneOf("_"), range(0x41, 0x5a), range(0x61, 0x7a)]);
export const LINE_ENDS = oneOf("\n\r\u2028\u2029");
export const SPACES = union([LINE_ENDS, oneOf("\t\v\f \u00a0\u1680\u202f\u205f\u3000\ufeff"), range(0x2000, 0x200a)]);

export function runs(set: CodePoints): [start: number, end: number][] {
  const pairs: [number, number][] = [];
  for (let edge = 0; edge < set.length; edge += 2) pairs.push([set[edge] as number, set[edge + 1] as number]);
  return pairs;
}

export function union(sets: CodePoints[]): CodePoints {
  const edges: number[] = [];
  for (const [start, end] of sets.flatMap(runs).sort((left, right) => left[0] - right[0])) {
    const previousEnd = edges.at(-1) ?? -1;
    if (start > previousEnd) edges.push(start, end);
    else edges[edges.length - 1] = Math.max(previousEnd, end);
  }
  return edges;
}

export function complement(set: CodePoints): CodePoints {
  const edges = set[0] === 0 ? set.slice(1) : [0, ...set];
  return edges.at(-1) === UNICODE_END ? edges.slice(0, -1) : [...edges, UNICODE_END];
}

const properties = new Map<string, CodePoints>();

/** The members of `\p{name}`. Throws a SyntaxError for a name that the host does not know. */
export function withProperty(name: string): CodePoints {
  let set = properties.get(name);
  if (!set) {
    const members = new RegExp(`\\p{${name}}+`, "gu");
    const texts = [textOf(0, SURROGATES_START), textOf(SURROGATES_END, UNICODE_END)];
    set = texts.flatMap((text) => Array.from(text.matchAll(members), ([run]) => edgesOf(run)).flat());
    properties.set(name, set);
  }
  return set;
}

let casedLetters: string | undefined;

/** The set with every code point that equals a member under the `i` and `u` flags. */
export function withOtherCases(set: CodePoints): CodePoints {
  if ((set.at(-1) ?? 0) <= ASCII_END) return union([set, ...runs(set).flatMap(otherCasesOfAscii)]);
  casedLetters ??= (textOf(0, SURROGATES_START) + textOf(SURROGATES_END, CASED_END)).replace(
    /[^\p{CWCM}\p{CWCF}\p{Ll}]+/gu,
    "",
  );
  const source = runs(set).map(([start, end]) => `\\u{${start.toString(16)}}-\\u{${(end - 1).toString(16)}}`);
  return union([set, oneOf(casedLetters.match(new RegExp(`[${source.join("")}]`, "giu"))?.join("") ?? "")]);
}

/** Spares the usual policy the search through Unicode. */
function otherCasesOfAscii([start, end]: [number, number]): CodePoints[] {
  const others: CodePoints[] = [];
  for (let codePoint = start; codePoint < end; codePoint++) {
    const lower = String.fromCharCode(codePoint | 0x20);
    if (lower >= "a" && lower <= "z") others.push(range(codePoint ^ 0x20));
    if (lower === "s") others.push(range(LONG_S));
    if (lower === "k") others.push(range(KELVIN_SIGN));
  }
  return others;
}

/** Each code point from `start` up to `end`, in order. */
function textOf(start: number, end: number): string {
  const units = new Uint16Array((end - start) * 2);
  let length = 0;
  for (let codePoint = start; codePoint < end; codePoint++) {
    if (codePoint > 0xffff) units[length++] = 0xd7c0 + (codePoint >> 10);
    units[length++] = codePoint > 0xffff ? 0xdc00 + (codePoint & 0x3ff) : codePoint;
  }
  return Buffer.from(units.buffer, 0, length * 2).toString("utf16le");
}

function edgesOf(run: string): CodePoints {
  return range(run.codePointAt(0) as number, [...run.slice(-2)].at(-1)?.codePointAt(0));
}
