// Subshells, groups, conditions, loops and functions.

import { Char } from "../char";
import { Effect, Keyword } from "../layout/shell";
import { readArithmetic } from "./expansion";
import { Folder, SOMEWHERE, widen } from "./folder";
import { readCommand, readList, readSubshell, takeKeyword } from "./grammar";
import { skipLines } from "./heredoc";
import { enter, expect, fail, Line, leave, needBash, skipBlanks, spend, take, takePair } from "./line";
import { addAssignment, lastPart, loseParts } from "./parts";
import { expectWord, readWord, startsWord } from "./read-word";
import { runCommand } from "./run";
import { append, listHead, viewWord } from "./word";

/** After the keyword, or with none, at a parenthesis. */
export function readCompound(keyword: Keyword): void {
  const folders = Folder.here;
  if (keyword === Keyword.None) {
    if (!readDoubleParens() && (!take(Char.OpenParen) || readSubshell() !== Keyword.CloseParen)) fail();
  } else if (keyword === Keyword.OpenBrace) {
    if (readList() !== Keyword.CloseBrace) fail();
    return;
  } else if (keyword === Keyword.If) readIf();
  else if (keyword === Keyword.While || keyword === Keyword.For) readLoop(keyword);
  else if (keyword === Keyword.Case) readCase();
  else if (keyword === Keyword.OpenTest) readTest();
  else if (keyword === Keyword.Function) {
    expectWord();
    skipBlanks();
    readFunction(take(Char.OpenParen));
  } else if (readCommand()) fail();
  widen(folders);
}

function readDoubleParens(): bool {
  if (!takePair(Char.OpenParen, Char.OpenParen)) return false;
  needBash();
  readArithmetic(Char.CloseParen);
  expect(Char.CloseParen);
  return true;
}

/** A list that may not run at all. */
function readBranch(): Keyword {
  const before = Folder.here;
  const ending = readList();
  widen(before);
  return ending;
}

function readIf(): void {
  let ending = Keyword.Elif;
  while (ending === Keyword.Elif) {
    if (readBranch() !== Keyword.Then) fail();
    ending = readBranch();
  }
  if (ending === Keyword.Else) ending = readBranch();
  if (ending !== Keyword.Fi) fail();
}

function readLoop(keyword: Keyword): void {
  const before = lastPart;
  const moves = Folder.moves;
  skipBlanks();
  if (keyword === Keyword.For) {
    if (!readDoubleParens()) readLoopVariable();
    skipBlanks();
    take(Char.Semicolon);
  }
  if (readBranch() !== Keyword.Do || readBranch() !== Keyword.Done) fail();
  if (Folder.moves === moves) return;
  // Each turn starts where the last one ended.
  loseParts(before);
  widen(SOMEWHERE);
}

function readLoopVariable(): void {
  const name = expectWord();
  if (name.flags) fail();
  const values = listHead();
  skipLines();
  if (takePair(Char.I, Char.N))
    for (let last = values; startsWord(skipBlanks()) && spend(0); ) last = append(last, readWord());
  addAssignment(name, values.next);
}

const ESAC = Char.E | (Char.S << 8) | (Char.A << 16) | (Char.C << 24);

function readCase(): void {
  expectWord();
  skipLines();
  if (!takePair(Char.I, Char.N)) fail();
  let ending = Keyword.EndOfCase;
  while (ending === Keyword.EndOfCase && spend(0)) {
    skipLines();
    if (load<u32>(Line.at) === ESAC && takeKeyword()) return;
    take(Char.OpenParen);
    do expectWord();
    while (skipBlanks() && take(Char.Bar) && spend(0));
    expect(Char.CloseParen);
    ending = readBranch();
  }
  if (ending !== Keyword.Esac) fail();
}

/** `[[ … ]]` is a command, in which operators are only words. */
function readTest(): void {
  const first = viewWord(Line.at - 2, Line.at);
  needBash();
  for (let last = first; spend(0) && (!last.is(Char.CloseBracket, Char.CloseBracket) || last.flags); ) {
    const byte = skipLines();
    // In a regular expression, a `#` after an operator starts no comment.
    if (startsWord(byte)) last = append(last, readWord());
    else if (!byte || byte === Char.Semicolon || load<u8>(Line.at, 1) === Char.Hash) fail();
    else Line.at++;
  }
  runCommand(first);
}

/** After the name, and any opening parenthesis. The body's parts count whether or not it is called. */
export function readFunction(hasParenthesis: bool): void {
  const folders = Folder.here;
  skipBlanks();
  if (hasParenthesis) expect(Char.CloseParen);
  Line.effects |= Effect.Defers | Effect.HidesText;
  skipLines();
  if (!enter() || readCommand()) fail();
  leave();
  widen(folders);
}
