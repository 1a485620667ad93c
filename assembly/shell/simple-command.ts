// Reads assignments, words and redirects, up to an operator.

import { isDigit, isLetter } from "../bytes";
import { Char } from "../char";
import { Effect } from "../layout/shell";
import { Mark } from "../path/mark";
import { readFunction } from "./compound";
import { readArithmetic } from "./expansion";
import { Folder } from "./folder";
import { openHeredoc, skipLines } from "./heredoc";
import {
  endOfName,
  endsWord,
  expect,
  fail,
  Line,
  needBash,
  peek,
  peekNext,
  skipBlanks,
  spend,
  take,
  takePair,
} from "./line";
import { addAssignment, addOutput, addPart, lastPart, PartKind, ShellPart } from "./parts";
import { expectWord, readWord, startsWord } from "./read-word";
import { runCommand } from "./run";
import { NO_WORD, viewWord, Word, WordFlag } from "./word";

/** After a compound command, whose parts follow `before`, there may be only redirects. */
export function readSimpleCommand(before: ShellPart, folders: u32, afterCompound: bool): void {
  const start = Line.at;
  let first = NO_WORD;
  let last = NO_WORD;
  let inputs = NO_WORD;
  let redirects = false;
  const reached = Folder.here;
  Folder.here = folders;
  for (let byte = skipBlanks(); Line.wordsLeft >= 0; byte = inline.always(skipBlanks())) {
    if (startsRedirect(byte)) {
      const input = readRedirect();
      if (input) inputs = prepend(input, inputs);
      redirects = true;
    } else if (afterCompound || !(isLetter(byte) || startsWord(byte))) break;
    else if (first || !readAssignment()) {
      const word = readWord();
      if (peek() === Char.OpenParen && first && load<u8>(Line.at - 1) === Char.Equals) readArray(word);
      // `{name}>file` is a redirect that assigns a variable.
      if (byte === Char.OpenBrace && (peek() === Char.Less || peek() === Char.Greater)) fail();
      if (!first) first = last = word;
      else last.next = word;
      while (last.next) last = last.next;
    }
  }
  Folder.here = reached;
  // A continued line could hide a keyword or an assignment.
  if (Line.at === start ? !afterCompound : first && first.flags & WordFlag.Continued) fail();
  if (!spend(0)) return;
  if (first) {
    if (first.source === start && !first.next && take(Char.OpenParen)) {
      readFunction(true);
      return;
    }
    before = lastPart;
    runCommand(first);
  }
  if (redirects) Folder.onFailure |= folders;
  if (inputs) addInputs(before, inputs, start);
}

function addInputs(before: ShellPart, inputs: Word, start: usize): void {
  if (before === lastPart) addPart(PartKind.Command, NO_WORD, start, Line.at);
  for (let part = before.following; part; part = part.following) {
    for (let input = inputs; input && spend(0); input = input.next) part.inputs = prepend(input.copy(), part.inputs);
  }
}

function prepend(words: Word, rest: Word): Word {
  let last = words;
  while (last.next) last = last.next;
  last.next = rest;
  return words;
}

function readAssignment(): bool {
  const start = Line.at;
  const end = endOfName(start);
  const after = load<u8>(end);
  const assigns =
    after === Char.Equals || after === Char.OpenBracket || load<u16>(end) === (Char.Plus | (Char.Equals << 8));
  if (!assigns || end === start || isDigit(load<u8>(start))) return false;
  Line.at = end;
  if (take(Char.OpenBracket)) {
    needBash();
    readArithmetic(Char.CloseBracket);
  }
  take(Char.Plus);
  expect(Char.Equals);
  const value = readWord();
  if (peek() === Char.OpenParen && !value.length) readArray(value);
  addAssignment(viewWord(start, end), value);
  return true;
}

/** Reads `(a b c)`, which makes the word before it unknown. */
function readArray(word: Word): void {
  Line.at++;
  while (startsWord(skipLines()) && spend(0)) {
    if (peek() === Char.OpenBracket) Line.effects |= Effect.Evaluates;
    readWord();
  }
  expect(Char.CloseParen);
  if (!endsWord(peek())) fail();
  word.mark(Mark.Any, WordFlag.Several);
}

function startsRedirect(byte: i32): bool {
  if (byte === Char.Ampersand) return peekNext() === Char.Greater;
  let at = Line.at;
  while (isDigit(byte)) byte = load<u8>(++at);
  return (byte === Char.Less || byte === Char.Greater) && load<u8>(at, 1) !== Char.OpenParen;
}

/** Returns the file that it reads, if any. */
function readRedirect(): Word {
  const numbered = isDigit(peek());
  while (isDigit(peek())) Line.at++;
  const bothStreams = take(Char.Ampersand);
  if (takePair(Char.Less, Char.Less)) {
    if (take(Char.Less)) expectWord();
    else {
      const stripsTabs = take(Char.Minus);
      openHeredoc(expectWord(), stripsTabs);
    }
    return NO_WORD;
  }
  const reads = take(Char.Less);
  const writes = take(Char.Greater);
  if (!reads) take(Char.Greater);
  const duplicates = take(Char.Ampersand);
  // To zsh, `>! file` is `>| file`.
  if (!reads && !take(Char.Bar) && peek() === Char.Bang) fail();
  const target = expectWord();
  // To a plain `sh`, `a &> file b` runs `b`.
  if (bothStreams && startsWord(skipBlanks())) needBash();
  if (reads && numbered) Line.effects |= Effect.MovesStreams;
  if (duplicates && target.length === 1 && !target.next && (isDigit(target.first) || target.first === Char.Minus)) {
    if (u32(target.first - Char.Zero - 1) > 1) Line.effects |= Effect.MovesStreams;
    return NO_WORD;
  }
  if (!writes) return target;
  for (let word = target; word; word = word.next) addOutput(word, 0);
  return reads ? target : NO_WORD;
}
