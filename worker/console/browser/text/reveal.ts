// Finds what could make text read as something that it is not. Each find is shown as its code point.

export type Piece = string | { codePoint: string; count: number; isSuspect: boolean };

const UNSEEN = String.raw`[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc\u{1d159}]`;
const LOOK_ALIKE = String.raw`[\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Armenian}\p{sc=Cherokee}]`;

const FINDS = new RegExp(
  [
    // Enough white space pushes what follows out of sight.
    String.raw`(?<blank> {25,}|(?:[ \t\r]{0,24}\n){4,}|\t{9,})`,
    // A line break as Windows writes it, and the selector that makes a sign an emoji, deceive nobody.
    String.raw`(?<plain>\r\n|(?<=\p{Extended_Pictographic})\ufe0f)`,
    String.raw`(?![ \n\t])(?<unseen>${UNSEEN})\k<unseen>*`,
    // A tower of accents is drawn over the lines around it.
    String.raw`(?<=\p{M}{3})\p{M}`,
    String.raw`(?<=\p{sc=Latin})${LOOK_ALIKE}|${LOOK_ALIKE}(?=\p{sc=Latin})`,
  ].join("|"),
  "gu",
);

export function* reveal(text: string): Generator<Piece> {
  let shownTo = 0;
  for (const { 0: found, index, groups } of text.matchAll(FINDS)) {
    if (groups?.plain) continue;
    if (index > shownTo) yield text.slice(shownTo, index);
    shownTo = index + found.length;
    const character = groups?.blank && found.includes("\n") ? "\n" : String.fromCodePoint(found.codePointAt(0) ?? 0);
    const codePoint = `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
    yield { codePoint, count: found.split(character).length - 1, isSuspect: !groups?.blank };
  }
  if (shownTo < text.length) yield text.slice(shownTo);
}

export function hasSuspects(text: string): boolean {
  for (const piece of reveal(text)) if (typeof piece !== "string" && piece.isSuspect) return true;
  return false;
}

/** JSON text with the same value, in printable ASCII. */
export function asciiJson(json: string): string {
  return json.replace(/[^\t\n\r -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
