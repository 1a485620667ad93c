// Reads one word: its quotes, escapes and wildcards.

import { Char } from "../char";
import { Effect, Stops } from "../layout/shell";
import { Mark } from "../path/mark";
import { expandBraces } from "./braces";
import { readBackticks, readDollar, readSubstitution } from "./expansion";
import { endsWord, expect, fail, findStop, Line, needBash, peek, peekNext, skipBlanks, take } from "./line";
import { viewWord, Word, WordFlag } from "./word";

export function startsWord(byte: i32): bool {
  return !endsWord(byte) || ((byte === Char.Less || byte === Char.Greater) && peekNext() === Char.OpenParen);
}

/** Braces may make it a list of several words. It may be empty. */
export function readWord(): Word {
  const source = Line.at;
  Line.at = inline.always(findStop(source, Stops.Word));
  const stop = Line.at;
  const word = inline.always(viewWord(source, stop));
  if (word.length && (peek() === Char.Space || endsWord(peek())) && load<u8>(source) !== Char.Tilde) return word;
  while (startsWord(peek())) {
    readSpecial(word, load<u8>(Line.at++));
    readRun(word, Stops.Word);
  }
  word.sourceEnd = Line.at;
  if (load<u8>(source) === Char.Tilde) {
    const second = load<u8>(source, 1);
    if (second === Char.Slash || endsWord(second)) word.flags |= WordFlag.Home;
    else word.flags |= WordFlag.Any;
  }
  if (word.flags & WordFlag.Quoted && word.find(Char.OpenBracket) < word.end) Line.effects |= Effect.HidesText;
  return word.flags & WordFlag.Unpaired ? expandBraces(word) : word;
}

/** Like `readWord`, where there must be one. */
export function expectWord(): Word {
  if (!startsWord(skipBlanks())) fail();
  return readWord();
}

function readSpecial(word: Word, byte: i32): void {
  if (byte === Char.Star || byte === Char.Question)
    word.mark(byte === Char.Star ? Mark.Star : Mark.One, WordFlag.Several);
  else if (byte === Char.OpenBracket || byte === Char.OpenBrace) {
    word.byte(byte === Char.OpenBrace ? Mark.OpenBrace : Mark.OpenBracket);
    word.flags |= WordFlag.Unpaired;
  } else if (byte === Char.Comma || byte === Char.CloseBrace) {
    word.byte(word.flags & WordFlag.Unpaired ? (byte === Char.Comma ? Mark.Comma : Mark.CloseBrace) : byte);
  } else if (byte === Char.Less || byte === Char.Greater) {
    Line.at++;
    readSubstitution();
    // It stands for a name like /dev/fd/63.
    const alone = !word.length && endsWord(peek());
    word.byte(Char.Slash);
    word.mark(alone ? Mark.Digits : Mark.Any, alone ? WordFlag.Pipe : 0);
  } else readQuoting(word, byte);
}

/** After a backslash, a quote, a dollar or a backtick that is not itself in quotes. */
export function readQuoting(word: Word, byte: i32): void {
  if (byte === Char.Dollar) readDollar(word, WordFlag.Splits);
  else if (byte === Char.Backtick) readBackticks(word, WordFlag.Splits);
  else if (byte === Char.Backslash && take(Char.LineFeed)) word.flags |= WordFlag.Continued;
  else {
    word.flags |= WordFlag.Quoted;
    if (byte === Char.Backslash) word.byte(peek() ? load<u8>(Line.at++) : byte);
    else {
      if (byte === Char.Quote) readDoubleQuoted(word, Char.Quote);
      else readRun(word, Stops.SingleQuoted);
      expect(byte);
    }
  }
}

function readRun(word: Word, stops: Stops): void {
  const start = Line.at;
  Line.at = findStop(start, stops);
  word.add(start, i32(Line.at - start));
}

/** Up to `closer`, which is 0 for the body of a heredoc. */
export function readDoubleQuoted(word: Word, closer: i32): void {
  while (true) {
    readRun(word, Stops.DoubleQuoted);
    const byte = peek();
    if (!byte || byte === closer) return;
    Line.at++;
    if (byte === Char.Dollar) readDollar(word, 0);
    else if (byte === Char.Backtick) readBackticks(word, 0);
    else if (byte === Char.Quote) word.byte(byte);
    else if (!take(Char.LineFeed)) word.byte(isEscapable(peek()) || peek() === Char.Quote ? load<u8>(Line.at++) : byte);
  }
}

export function isEscapable(byte: i32): bool {
  return byte === Char.Dollar || byte === Char.Backtick || byte === Char.Backslash;
}

/** After `$'`. The escapes that are seldom used for anything but disguise give unknown text. */
export function readEscapedString(word: Word): void {
  needBash();
  word.flags |= WordFlag.Quoted;
  for (let byte = peek(); byte && byte !== Char.Apostrophe; byte = peek()) {
    Line.at++;
    if (byte === Char.Backslash && peek()) {
      byte = load<u8>(Line.at++);
      if (byte === Char.N) byte = Char.LineFeed;
      else if (byte === Char.T) byte = Char.Tab;
      else if (byte === Char.R) byte = Char.Return;
      else if (byte !== Char.Backslash && byte !== Char.Apostrophe && byte !== Char.Quote) {
        // The digits that follow belong to the escape, so none of the word is sure.
        word.length = 0;
        word.mark(Mark.Any, WordFlag.Splits);
        Line.effects |= Effect.HidesText;
      }
    }
    word.byte(byte);
  }
  expect(Char.Apostrophe);
}
