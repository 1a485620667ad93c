// What follows a dollar or a backtick. Commands inside become parts; the word gets a mark for the result.
// `splits` is `WordFlag.Splits` outside double quotes, and 0 inside them.

import { isDigit } from "../bytes";
import { Char } from "../char";
import { Effect, Keyword } from "../layout/shell";
import { Mark } from "../path/mark";
import { readSubshell, readText, TextKind } from "./grammar";
import { Heredocs, literalOutput, NO_HEREDOC } from "./heredoc";
import { endOfName, endsWord, enter, expect, fail, Line, leave, peek, peekNext, take, takePair } from "./line";
import { addAssignment, lastPart } from "./parts";
import { isEscapable, readEscapedString, readQuoting } from "./read-word";
import { listHead, NO_WORD, viewWord, Word, WordFlag } from "./word";

export function readDollar(word: Word, splits: i32): void {
  if (enter()) readAfterDollar(word, splits);
  leave();
}

function readAfterDollar(word: Word, splits: i32): void {
  const byte = peek();
  let isNumber = false;
  if (takePair(Char.OpenParen, Char.OpenParen)) {
    readArithmetic(Char.CloseParen);
    expect(Char.CloseParen);
    isNumber = true;
  } else if (take(Char.OpenParen)) {
    const before = lastPart;
    const start = Line.at;
    readSubstitution();
    const output = literalOutput(before, start);
    if (output && !splits) {
      word.add(output.start, output.length);
      return;
    }
  } else if (take(Char.OpenBrace)) splits |= readParameter(splits);
  else if (byte === Char.Question || byte === Char.Dollar || byte === Char.Hash || byte === Char.Bang) {
    Line.at++;
    isNumber = true;
  } else if (take(Char.At)) splits = WordFlag.Splits;
  else if (splits && take(Char.Apostrophe)) {
    readEscapedString(word);
    return;
  } else if (byte === Char.OpenBracket || takePair(Char.Backslash, Char.LineFeed)) fail();
  else if (!take(Char.Star) && !take(Char.Minus) && !readName().length) {
    // Outside quotes, braces can join a lone dollar to a name, and zsh has more uses for one.
    if (!splits || endsWord(byte)) {
      word.byte(Char.Dollar);
      return;
    }
  }
  if (isNumber) word.mark(Mark.Digits, 0);
  else word.mark(Mark.Any, splits);
}

function readName(): Word {
  const start = Line.at;
  Line.at = endOfName(start);
  // This one holds the last word of the command before.
  if (load<u8>(start) === Char.Underscore) Line.effects |= Effect.HidesText;
  return viewWord(start, Line.at);
}

/** After `$(`, `<(` or `>(`. */
export function readSubstitution(): void {
  const waiting = Heredocs.waiting;
  Heredocs.waiting = NO_HEREDOC;
  Heredocs.substitutions++;
  if (readSubshell() !== Keyword.CloseParen || Heredocs.waiting) fail();
  Heredocs.substitutions--;
  Heredocs.waiting = waiting;
  Line.effects |= Effect.HidesText;
}

export function readBackticks(word: Word, splits: i32): void {
  const text = listHead();
  for (let byte = peek(); byte && byte !== Char.Backtick; byte = peek()) {
    Line.at++;
    const escapes = byte === Char.Backslash && (isEscapable(peek()) || (!splits && peek() === Char.Quote));
    // Shells disagree about `\"` here when the backticks are in a heredoc or a parameter.
    if (escapes && peek() === Char.Quote && !(word.flags & WordFlag.Quoted)) fail();
    else text.byte(escapes ? load<u8>(Line.at++) : byte);
  }
  expect(Char.Backtick);
  readText(text.start, text.length, TextKind.Subshell);
  Line.effects |= Effect.HidesText;
  word.mark(Mark.Any, splits);
}

/** After `${`. Returns `WordFlag.Splits` if it gives several words even in quotes. */
function readParameter(splits: i32): i32 {
  let several = 0;
  if (take(Char.Bang)) {
    Line.effects |= Effect.Evaluates;
    several = WordFlag.Splits;
  } else if (peekNext() !== Char.CloseBrace) take(Char.Hash);
  const name = readName();
  if (!name.length) {
    if (take(Char.At)) several = WordFlag.Splits;
    else if (!(take(Char.Star) || take(Char.Question) || take(Char.Hash) || take(Char.Dollar))) fail();
  }
  if (take(Char.OpenBracket)) {
    if (peek() === Char.At) several = WordFlag.Splits;
    readArithmetic(Char.CloseBracket);
  }
  const hasColon = take(Char.Colon);
  const operator = peek();
  // `${x@P}` runs the commands in a variable.
  if (operator === Char.At) fail();
  if (operator === Char.Equals) addAssignment(name, NO_WORD);
  const isDefault =
    operator === Char.Minus || operator === Char.Plus || operator === Char.Equals || operator === Char.Question;
  if (hasColon && !isDefault) {
    readArithmetic(Char.CloseBrace);
    return several;
  }
  const inner = listHead();
  for (let byte = peek(); byte && byte !== Char.CloseBrace; byte = peek()) {
    Line.at++;
    if (byte === Char.OpenBracket) Line.effects |= Effect.HidesText;
    // Whether these quote or run anything here depends on the shell and the operator.
    if ((byte === Char.Apostrophe && !splits) || ((byte | 2) === Char.Greater && peek() === Char.OpenParen)) fail();
    else if (byte === Char.Dollar) readDollar(inner, splits);
    else if (byte === Char.Backtick) readBackticks(listHead(), splits);
    else if (byte === Char.Backslash || byte === Char.Quote || byte === Char.Apostrophe) readQuoting(inner, byte);
  }
  expect(Char.CloseBrace);
  if (inner.flags & WordFlag.Quoted) Line.effects |= Effect.HidesText;
  return several | (inner.flags & WordFlag.Splits);
}

/** Up to and including a `closer` that pairs with nothing. */
export function readArithmetic(closer: i32): void {
  const inner = listHead();
  let depth = 0;
  let steps = false;
  for (let byte = peek(); byte && (depth || byte !== closer); byte = peek()) {
    if (endOfName(Line.at) > Line.at) {
      const name = readName();
      if (isDigit(byte)) continue;
      Line.effects |= Effect.Evaluates;
      while (take(Char.Space) || take(Char.Tab) || take(Char.LineFeed));
      if (steps || assignsNext()) addAssignment(name, NO_WORD);
      steps = false;
    } else if (takePair(Char.Plus, Char.Plus) || takePair(Char.Minus, Char.Minus)) steps = true;
    else {
      Line.at++;
      if (byte === Char.OpenParen || byte === Char.OpenBracket) depth++;
      else if (byte === Char.CloseParen || byte === Char.CloseBracket) depth--;
      else if (byte === Char.Dollar) readDollar(inner, 0);
      else if (byte === Char.Backtick) readBackticks(inner, 0);
      else if (byte === Char.Semicolon) steps = false;
      if (depth < 0 || byte === Char.Quote || byte === Char.Apostrophe || byte === Char.Backslash) fail();
    }
  }
  if (inner.length) Line.effects |= Effect.Evaluates;
  expect(closer);
}

/** Whether `=`, `+=`, `<<=`, `++` or the like is next. */
function assignsNext(): bool {
  const first = peek();
  const second = peekNext();
  if (first === Char.Equals) return second !== Char.Equals;
  if (first === Char.Less || first === Char.Greater) return second === first && load<u8>(Line.at, 2) === Char.Equals;
  if (first === second) return first === Char.Plus || first === Char.Minus;
  return second === Char.Equals && first !== Char.Bang;
}
