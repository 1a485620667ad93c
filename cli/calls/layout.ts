import { Byte, isSpace, Nesting } from "./splitter.js";

export type Layout = "lines" | "values";

/**
 * Tells JSON Lines from JSON that is laid out freely, by the input's first lines, or gives `undefined` if they do not
 * show it yet. The hard case is JSON Lines whose first line is cut short, which starts as a pretty-printed call does.
 * Valid JSON is never taken for lines, or a call inside another's arguments would be decided on its own.
 */
export function detectLayout(head: Buffer, isWholeInput = false): Layout | undefined {
  // Lines that end in a bare carriage return are, to JSON, values with white space between them.
  const firstLineEnd = head.indexOf(Byte.newline);
  if (head.subarray(0, firstLineEnd < 0 ? undefined : firstLineEnd).includes("}\r{")) return "values";
  const lines = filledLines(head);
  let previous = lines.next().value;
  if (!previous) return undefined;

  const opener = previous.find((byte) => !isSpace(byte));
  if (opener === Byte.openBracket) {
    if (awaitsValue(previous)) return "values";
    const second = lines.next().value;
    return second && (second[0] === Byte.openBrace ? "lines" : "values");
  }

  const nesting = new Nesting();
  if (opener !== Byte.openBrace || closes(previous, nesting)) return "lines";
  let hasCallOnALine = false;
  for (const line of lines) {
    if (line[0] === Byte.openBrace && closes(line, new Nesting())) {
      if (nesting.inText || !awaitsValue(previous)) return "lines";
      hasCallOnALine = true;
    }
    if (closes(line, nesting)) return "values";
    previous = line;
  }
  return isWholeInput && hasCallOnALine ? "lines" : undefined;
}

function awaitsValue(line: Buffer): boolean {
  const last = line.findLast((byte) => !isSpace(byte));
  return last === Byte.openBracket || last === Byte.comma || last === Byte.colon;
}

function closes(line: Buffer, nesting: Nesting): boolean {
  for (let at = 0; at < line.length; ) at = nesting.follow(line, at);
  return !nesting.isOpen;
}

/** The lines that have ended and are not blank. */
function* filledLines(text: Buffer): Generator<Buffer, undefined> {
  for (let start = 0, end = text.indexOf(Byte.newline); end >= 0; end = text.indexOf(Byte.newline, start)) {
    const line = text.subarray(start, end);
    if (!line.every(isSpace)) yield line;
    start = end + 1;
  }
}
