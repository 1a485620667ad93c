// A URL's path is read twice. The strict reading is a browser's: it resolves `.` and `..`, and no more. The loose one
// is that of the most forgiving server: it also decodes escapes, takes `\` for `/`, joins repeated slashes and drops
// `;parameters`. A test is certain only where both give the same answer.

import { Buffer } from "../buffer";
import { hexValue } from "../bytes";
import { Char } from "../char";

const OVERLONG_LEAD = 0xc0;

/** Adds the path, which is empty or starts with a slash. False if there are more readings than these two. */
export function writePath(output: Buffer, at: usize, end: usize, isLoose: bool): bool {
  const root = output.length;
  let climbs = false;
  let isIrregular = false;
  do {
    const segment = output.length;
    output.byte(Char.Slash);
    let dots = 0;
    let others = 0;
    let inParameters = false;
    for (at++; at < end; at++) {
      let byte = i32(load<u8>(at));
      const isEscaped = byte === Char.Percent;
      if (isEscaped) {
        byte = escapedByte(at + 1, end);
        at += 2;
        // A lax decoder takes the overlong `%c0%ae` for a dot.
        if ((byte & ~1) === OVERLONG_LEAD) return false;
        if (byte < Char.Space || (byte === Char.Percent && isStructural(escapedByte(at + 1, end)))) return false;
      }
      if (byte === Char.Slash && !isEscaped) break;
      if (byte === Char.Backslash && !isEscaped) return false;
      if (isLoose && (byte === Char.Slash || byte === Char.Backslash || byte === Char.Semicolon)) {
        isIrregular = true;
        if (byte !== Char.Semicolon) break;
        inParameters = true;
      }
      if (inParameters) continue;
      if (byte === Char.Dot) dots++;
      else if (byte !== Char.Space || !isLoose) others++;
      else isIrregular = isIrregular || others === 0;
      if (byte <= Char.Space || byte >= Char.Delete || (isEscaped && !isLoose)) {
        output
          .byte(Char.Percent)
          .byte(hexDigit(byte >> 4))
          .byte(hexDigit(byte & 15));
      } else output.byte(byte);
    }
    if (others || dots > 2 || (!dots && !isLoose)) continue;
    output.length = segment;
    if (!dots && at < end) isIrregular = true;
    if (dots === 2) {
      climbs = true;
      while (output.length > root && load<u8>(output.start + --output.length) !== Char.Slash);
    }
    if (at >= end) output.byte(Char.Slash);
  } while (at < end);
  // What `..` takes away depends on which of those liberties a server takes, and in what order.
  return !(climbs && isIrregular);
}

/** Negative unless two hexadecimal digits stand there. */
function escapedByte(at: usize, end: usize): i32 {
  return at + 1 < end ? (hexValue(load<u8>(at)) << 4) | hexValue(load<u8>(at + 1)) : -1;
}

/** Escaped twice, these would change the path for a server that decodes twice. */
function isStructural(byte: i32): bool {
  return byte === Char.Dot || byte === Char.Slash || byte === Char.Backslash || byte === Char.Percent;
}

function hexDigit(value: i32): i32 {
  return value + (value < 10 ? Char.Zero : Char.UpperA - 10);
}
