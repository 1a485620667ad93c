// Cuts SQL into tokens as the chosen dialect would, dropping spaces and comments.

import { findByte, hexValue, isDigit, isLetter, sameBytes } from "../bytes";
import { CASE_BIT, Char } from "../char";
import { Habit, hasHabit } from "./dialect";

/** Any other token is the byte of a symbol. */
export const enum Token {
  End = 0x100,
  Word,
  QuotedName,
  Text,
  Number,
  /** Such as `1e` or `1x`, which databases cut in different places. */
  OddNumber,
  /** MySQL runs what stands in a comment that starts with `!`. */
  LiveComment,
}

export const MARK_BYTES = 3;
const BYTE_ORDER_MARK = 0xbfbbef;

export let tokenStart: usize = 0;
export let tokenEnd: usize = 0;
/** A quote or a comment ran to the end. */
export let isUnclosed = false;
let end: usize = 0;
/** The last token was the `E` before a quote, or such a text, which a further quote continues. */
let escapesNext = false;

export function startLexer(start: usize, length: i32): void {
  tokenEnd = start;
  end = start + length;
  isUnclosed = false;
  escapesNext = false;
}

export function nextToken(isFirst: bool): i32 {
  const escapes = escapesNext;
  escapesNext = false;
  for (let at = tokenEnd; at < end; ) {
    const byte = i32(load<u8>(at));
    tokenStart = at++;
    if (byte <= Char.Space) continue;
    if (byte > Char.Delete && isByteOrderMark(tokenStart, end) && hasHabit(Habit.MarkIsSpace)) {
      at = tokenStart + MARK_BYTES;
      continue;
    }
    const next = byteAt(at);
    if (isLetter(byte) || byte === Char.Underscore || isWideLetter(byte)) {
      escapesNext = (byte | CASE_BIT) === Char.E && next === Char.Apostrophe;
      return token(Token.Word, skipWord(at));
    }
    if (isDigit(byte) || (byte === Char.Dot && isDigit(next))) return number(tokenStart);
    if (byte === Char.Apostrophe) {
      escapesNext = escapes;
      return token(Token.Text, skipQuoted(at, byte, Habit.BackslashInText | (escapes ? Habit.EscapePrefix : 0)));
    }
    if (byte === Char.Slash && next === Char.Star) {
      if (byteAt(at + 1) === Char.Bang || ((byteAt(at + 1) | CASE_BIT) === Char.M && byteAt(at + 2) === Char.Bang)) {
        return token(Token.LiveComment, end);
      }
      at = skipBlockComment(at + 1);
    } else if (startsLineComment(byte, at, isFirst)) at = skipLine(at);
    else return symbolOrQuote(byte, at);
  }
  tokenStart = end;
  return token(Token.End, end);
}

export function isByteOrderMark(at: usize, textEnd: usize): bool {
  return at + MARK_BYTES <= textEnd && (load<u32>(at) & 0xffffff) === BYTE_ORDER_MARK;
}

/** No statement starts with a minus sign, so there dashes are a comment or else an error. */
function startsLineComment(byte: i32, at: usize, isFirst: bool): bool {
  if (byte === Char.Hash) return hasHabit(Habit.HashComments);
  if (byte !== Char.Minus || byteAt(at) !== Char.Minus) return false;
  const third = byteAt(at + 1);
  return isFirst || third <= Char.Space || third === Char.Delete || !hasHabit(Habit.SpaceAfterDashes);
}

function symbolOrQuote(byte: i32, at: usize): i32 {
  if (byte === Char.Quote) return token(Token.QuotedName, skipQuoted(at, byte, Habit.BackslashInName));
  if (byte === Char.Backtick && hasHabit(Habit.Backticks)) return token(Token.QuotedName, skipQuoted(at, byte, 0));
  if (byte === Char.OpenBracket && hasHabit(Habit.Brackets)) {
    at = skipQuoted(at, Char.CloseBracket, 0);
    while (byteAt(at) === Char.CloseBracket && hasHabit(Habit.DoubledBrackets)) {
      at = skipQuoted(at + 1, Char.CloseBracket, 0);
    }
    return token(Token.QuotedName, at);
  }
  if (byte === Char.Dollar && !isDigit(byteAt(at)) && hasHabit(Habit.DollarQuotes)) {
    let tagEnd = at;
    while (byteAt(tagEnd) !== Char.Dollar && isWordByte(byteAt(tagEnd))) tagEnd++;
    if (byteAt(tagEnd) === Char.Dollar) return token(Token.Text, skipDollarQuoted(tagEnd + 1));
  }
  const isSigil = byte === Char.Dollar || byte === Char.At || byte === Char.Colon || byte === Char.Hash;
  if (isSigil && isWordByte(byteAt(at)) && hasHabit(Habit.ArrayParameters)) {
    at = skipWord(at);
    while (byteAt(at) === Char.Colon && byteAt(at + 1) === Char.Colon) at = skipWord(at + 2);
    if (byteAt(at) === Char.OpenParen) while (at < end && !isSpace(byteAt(at)) && byteAt(at++) !== Char.CloseParen);
    return token(Token.Number, at);
  }
  return token(byte, at);
}

function number(at: usize): i32 {
  let isOdd = false;
  if (byteAt(at) === Char.Zero && (byteAt(at + 1) | CASE_BIT) === Char.X) {
    for (at += 2; hexValue(byteAt(at)) >= 0; ) at++;
  } else {
    while (isDigit(byteAt(at)) || byteAt(at) === Char.Dot) at++;
    if ((byteAt(at) | CASE_BIT) === Char.E) {
      const sign = byteAt(++at);
      if ((sign === Char.Plus || sign === Char.Minus) && isDigit(byteAt(at + 1))) at++;
      isOdd = !isDigit(byteAt(at));
      while (isDigit(byteAt(at))) at++;
    }
  }
  return token(isOdd || isWordByte(byteAt(at)) ? Token.OddNumber : Token.Number, at);
}

/** A doubled quote ends one token and starts the next, which comes to the same. */
function skipQuoted(at: usize, quote: i32, backslashHabits: i32): usize {
  while (at < end) {
    const byte = i32(load<u8>(at++));
    if (byte === quote) return at;
    if (byte === Char.Backslash && hasHabit(backslashHabits)) at++;
  }
  return unclosed();
}

function skipDollarQuoted(at: usize): usize {
  const tagLength = i32(at - tokenStart);
  for (at = findByte(at, end, Char.Dollar); at + tagLength <= end; at = findByte(at + 1, end, Char.Dollar)) {
    if (sameBytes(at, tokenStart, tagLength)) return at + tagLength;
  }
  return unclosed();
}

function skipBlockComment(at: usize): usize {
  for (let depth = 1; at + 1 < end; at++) {
    const pair = i32(load<u16>(at));
    if (pair === (Char.Star | (Char.Slash << 8))) {
      if (--depth === 0) return at + 2;
      at++;
    } else if (pair === (Char.Slash | (Char.Star << 8)) && hasHabit(Habit.NestedComments)) {
      depth++;
      at++;
    }
  }
  return unclosed();
}

function skipLine(at: usize): usize {
  for (; at < end && load<u8>(at) !== Char.LineFeed; at++) {
    if (load<u8>(at) === Char.Return && byteAt(at + 1) !== Char.LineFeed && hasHabit(Habit.ReturnEndsComment)) break;
  }
  return at;
}

function skipWord(at: usize): usize {
  while (at < end) {
    const bytes = v128.load(at);
    const folded = v128.or(bytes, i8x16.splat(i8(CASE_BIT)));
    const letters = i8x16.lt_u(i8x16.sub(folded, i8x16.splat(i8(Char.A))), i8x16.splat(26));
    at += ctz(~i8x16.bitmask(v128.or(letters, i8x16.eq(bytes, i8x16.splat(i8(Char.Underscore))))));
    const byte = byteAt(at);
    if (byte === Char.Space || !isWordByte(byte)) break;
    at++;
  }
  return min(at, end);
}

function isWordByte(byte: i32): bool {
  return isLetter(byte) || byte === Char.Underscore || isDigit(byte) || byte === Char.Dollar || isWideLetter(byte);
}

function isWideLetter(byte: i32): bool {
  return byte > Char.Delete && !hasHabit(Habit.AsciiWords);
}

function isSpace(byte: i32): bool {
  return byte === Char.Space || u32(byte - Char.Tab) <= u32(Char.Return - Char.Tab);
}

function byteAt(at: usize): i32 {
  return at < end ? load<u8>(at) : 0;
}

function unclosed(): usize {
  isUnclosed = true;
  return end;
}

function token(kind: i32, after: usize): i32 {
  tokenEnd = after;
  return kind;
}
