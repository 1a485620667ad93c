// Right-to-left letters reorder the digits and signs around them with no control character at all: "1 א 2" is drawn as
// "1 2 א". Each run of such words, and each number in Arabic digits, is therefore laid out apart from its neighbours.

const RIGHT_TO_LEFT = String.raw`[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]`;
const WORD = String.raw`(?:(?=[\p{L}\p{M}])${RIGHT_TO_LEFT})+`;
const RUNS = new RegExp(String.raw`(${WORD}(?: ${WORD})*|(?:(?=\p{Nd})${RIGHT_TO_LEFT})+|${RIGHT_TO_LEFT})`, "u");

/** The parts at odd positions are the runs to isolate. */
export function splitByDirection(text: string): string[] {
  return text.split(RUNS);
}
