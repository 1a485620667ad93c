// The state of the line that is being read. Its text is a copy that ends in a zero byte, and nothing steps over a
// zero. To give up, `fail` moves to a text of zeros, so every loop ends as it would at the end of the line.

import { isDigit, isLetter } from "../bytes";
import { Char } from "../char";
import { link } from "../image";
import { MAX_SHELL_NESTING, MAX_SHELL_WORDS, ShellRecord, Stops } from "../layout/shell";

const NOTHING = memory.data(16);

/** Braces, `eval` and the like make new text. It may come to this many times the line, plus the spare bytes. */
const GROWTH = 6;
const SPARE_BYTES = 1 << 18;

export class Line {
  /** The `ShellRecord`. */
  static syntax: usize = 0;
  static stops: usize = 0;
  static at: usize = 0;
  /** The `Effect`s met so far. */
  static effects: i32 = 0;
  /** Whether this text is for a shell that may not know bash's extensions. */
  static portable: bool = false;
  static depth: i32 = 0;
  static wordsLeft: i32 = 0;
  static bytesLeft: i32 = 0;
}

export function beginLine(syntax: usize, length: i32): void {
  Line.syntax = syntax;
  Line.stops = link<usize>(syntax, ShellRecord.Stops);
  Line.at = 0;
  Line.effects = 0;
  Line.portable = false;
  Line.depth = 0;
  Line.wordsLeft = MAX_SHELL_WORDS;
  Line.bytesLeft = length * GROWTH + SPARE_BYTES;
}

export function fail(): void {
  Line.at = NOTHING;
}

export function failed(): bool {
  return Line.at === NOTHING;
}

/** Whether the line may take this much more work. If not, it has failed. */
export function spend(bytes: i32): bool {
  Line.bytesLeft = max(Line.bytesLeft - bytes, -1);
  if ((Line.bytesLeft | Line.wordsLeft) < 0 || Line.depth > MAX_SHELL_NESTING) fail();
  return !failed();
}

/** Goes a level deeper. The caller must `leave` whatever the answer. */
export function enter(): bool {
  Line.depth++;
  return spend(0);
}

export function leave(): void {
  Line.depth--;
}

/** For syntax that a plain `sh` would read in another way. */
export function needBash(): void {
  if (Line.portable) fail();
}

export function peek(): i32 {
  return load<u8>(Line.at);
}

export function peekNext(): i32 {
  return load<u8>(Line.at, 1);
}

export function take(byte: i32): bool {
  const found = peek() === byte;
  Line.at += usize(found);
  return found;
}

export function takePair(first: i32, second: i32): bool {
  const found = load<u16>(Line.at) === (first | (second << 8));
  Line.at += usize(found) << 1;
  return found;
}

export function expect(byte: i32): void {
  if (!take(byte)) fail();
}

/** Spaces, continued lines and a comment. Returns the byte after them. */
export function skipBlanks(): i32 {
  let at = Line.at;
  let byte = i32(load<u8>(at));
  while (byte === Char.Space || byte === Char.Tab || load<u16>(at) === (Char.Backslash | (Char.LineFeed << 8))) {
    at += byte === Char.Backslash ? 2 : 1;
    byte = load<u8>(at);
  }
  if (byte === Char.Hash) while (byte && byte !== Char.LineFeed) byte = load<u8>(++at);
  Line.at = at;
  return byte;
}

/** The address of the first byte of a set, looking no further than the 16 bytes that hold `limit`. */
export function findStop(at: usize, stops: Stops, limit: usize = usize.MAX_VALUE): usize {
  const set = v128.load(Line.stops + (stops << 4));
  for (; at < limit; at += 16) {
    const bytes = v128.load(at);
    const rows = i8x16.swizzle(set, v128.and(bytes, i8x16.splat(0xf)));
    const bits = i8x16.swizzle(i8x16(1, 2, 4, 8, 16, 32, 64, -128, 0, 0, 0, 0, 0, 0, 0, 0), i8x16.shr_u(bytes, 4));
    const found = i8x16.bitmask(i8x16.ne(v128.and(rows, bits), i8x16.splat(0)));
    if (found) return at + ctz(found);
  }
  return at;
}

const WORD_ENDS: u64 =
  u64(1) |
  (u64(1) << Char.Tab) |
  (u64(1) << Char.LineFeed) |
  (u64(1) << Char.Space) |
  (u64(1) << Char.Ampersand) |
  (u64(1) << Char.OpenParen) |
  (u64(1) << Char.CloseParen) |
  (u64(1) << Char.Semicolon) |
  (u64(1) << Char.Less) |
  (u64(1) << Char.Greater);

export function endsWord(byte: i32): bool {
  return byte < 64 ? ((WORD_ENDS >> byte) & 1) !== 0 : byte === Char.Bar;
}

/** The end of the letters, digits and underscores at `at`. */
export function endOfName(at: usize): usize {
  for (let byte = i32(load<u8>(at)); isLetter(byte) || isDigit(byte) || byte === Char.Underscore; ) {
    byte = load<u8>(++at);
  }
  return at;
}
