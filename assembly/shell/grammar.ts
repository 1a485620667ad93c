// Lists, pipelines and the choice of command, by recursive descent. Nothing is read twice and no tree is built:
// each simple command adds its parts as it ends.

import { allocate } from "../arena";
import { Char } from "../char";
import { link, word } from "../image";
import { Keyword, ShellRecord, Stops } from "../layout/shell";
import { TextEntry } from "../layout/text-set";
import { findText } from "../text-set";
import { readCompound } from "./compound";
import { Folder, goTo, widen } from "./folder";
import { Heredocs, NO_HEREDOC, skipLines } from "./heredoc";
import { enter, fail, findStop, Line, leave, peek, peekNext, skipBlanks, spend, take, takePair } from "./line";
import { addUnreadable, lastPart } from "./parts";
import { readDoubleQuoted } from "./read-word";
import { readSimpleCommand } from "./simple-command";
import { listHead } from "./word";

export const enum TextKind {
  ThisShell,
  Subshell,
  Heredoc,
}

/** Reads a text of its own: the line, or a script inside it. If that fails, the text is an unreadable part. */
export function readText(start: usize, length: i32, kind: TextKind): void {
  if (!spend(length)) return;
  const at = Line.at;
  const waiting = Heredocs.waiting;
  const textEnd = Heredocs.textEnd;
  Line.at = allocate(length + 1);
  memory.copy(Line.at, start, length);
  Heredocs.waiting = NO_HEREDOC;
  Heredocs.textEnd = Line.at + length;
  store<u8>(Heredocs.textEnd, 0);
  if (kind === TextKind.Heredoc) readDoubleQuoted(listHead(), 0);
  else if ((kind === TextKind.Subshell ? readSubshell() : readList()) !== Keyword.EndOfText) fail();
  const readable = spend(0) && !Heredocs.waiting;
  Line.at = at;
  Heredocs.waiting = waiting;
  Heredocs.textEnd = textEnd;
  if (!readable) addUnreadable(start, start + length);
}

export function readSubshell(): Keyword {
  const here = Folder.here;
  const onFailure = Folder.onFailure;
  const moves = Folder.moves;
  const ending = readList();
  Folder.here = here;
  Folder.onFailure = onFailure;
  Folder.moves = moves;
  return ending;
}

/** Returns what ended the list, which has been read too. */
export function readList(): Keyword {
  let ending = enter() ? Keyword.None : Keyword.EndOfText;
  let separated = true;
  goTo(Folder.here);
  while (!ending) {
    const before = Folder.here;
    skipLines();
    ending = readAndOr();
    if (!ending && !separated) fail();
    widen(0);
    if (ending) break;
    const byte = peek();
    const endsCase = peekNext() === Char.Semicolon || peekNext() === Char.Ampersand;
    if (take(Char.Ampersand)) goTo(before);
    else if (byte === Char.Semicolon && !endsCase) Line.at++;
    else separated = byte === Char.LineFeed;
  }
  leave();
  return ending;
}

/** This and the next two return `Keyword.None`, unless the end of a list stands in place of a command. */
function readAndOr(): Keyword {
  const ending = readPipeline();
  while (!ending && peek() === peekNext()) {
    const succeeded = Folder.here;
    const hasFailed = Folder.onFailure;
    const isAnd = takePair(Char.Ampersand, Char.Ampersand);
    if (!isAnd && !takePair(Char.Bar, Char.Bar)) break;
    goTo(isAnd ? succeeded : hasFailed);
    skipLines();
    if (readPipeline()) fail();
    if (isAnd) Folder.onFailure |= hasFailed;
    else Folder.here |= succeeded;
  }
  return ending;
}

function readPipeline(): Keyword {
  const before = Folder.here;
  const ending = readCommand();
  while (!ending && skipBlanks() === Char.Bar && peekNext() !== Char.Bar) {
    Line.at++;
    take(Char.Ampersand);
    goTo(before);
    skipLines();
    if (readCommand()) fail();
    // Some shells run a pipeline's last command themselves.
    widen(before);
  }
  return ending;
}

export function readCommand(): Keyword {
  const before = lastPart;
  const folders = Folder.here;
  const keyword = takeKeyword();
  if (keyword >= Keyword.Then) return keyword;
  const isCompound = keyword !== Keyword.None || peek() === Char.OpenParen;
  if (isCompound) {
    if (enter()) readCompound(keyword);
    leave();
  }
  readSimpleCommand(before, folders, isCompound);
  return Keyword.None;
}

export function takeKeyword(): Keyword {
  const byte = skipBlanks();
  if (!byte) return Keyword.EndOfText;
  if (byte === Char.CloseParen && take(byte)) return Keyword.CloseParen;
  if (byte === Char.Semicolon && (takePair(byte, byte) || takePair(byte, Char.Ampersand))) {
    take(Char.Ampersand);
    return Keyword.EndOfCase;
  }
  const start = Line.at;
  const limit = start + 1;
  const end = inline.always(findStop(start, Stops.Token, limit));
  const entry = findText(link<usize>(Line.syntax, ShellRecord.Keywords), start, i32(end - start));
  if (!entry) return Keyword.None;
  const keyword = word(entry, TextEntry.Value);
  Line.at = end;
  if (keyword !== Keyword.Time || skipBlanks() !== Char.Minus) return keyword;
  // With options, `time` is read as a program.
  Line.at = start;
  return Keyword.None;
}
