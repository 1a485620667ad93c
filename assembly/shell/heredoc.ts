// A heredoc's body starts after the next line break. It is data, but if no part of the delimiter is quoted, the
// substitutions in it run.

import { create } from "../arena";
import { findByte, sameBytes } from "../bytes";
import { Char } from "../char";
import { Effect } from "../layout/shell";
import { Folder } from "./folder";
import { readText, TextKind } from "./grammar";
import { enter, fail, failed, Line, leave, peek, skipBlanks } from "./line";
import { lastPart, ShellPart } from "./parts";
import { NO_WORD, viewWord, Word, WordFlag } from "./word";

@unmanaged
export class Heredoc {
  /** The one that was opened before it on its line. */
  earlier: Heredoc;
  delimiter: Word;
  stripsTabs: bool;
  bodyStart: usize;
  bodyEnd: usize;
}

export const NO_HEREDOC = changetype<Heredoc>(0);

export class Heredocs {
  static waiting: Heredoc = changetype<Heredoc>(0);
  static latest: Heredoc = changetype<Heredoc>(0);
  static substitutions: i32 = 0;
  /** The end of the text that is being read. */
  static textEnd: usize = 0;
}

export function openHeredoc(delimiter: Word, stripsTabs: bool): void {
  if (delimiter.flags & ~WordFlag.Quoted || findByte(delimiter.source, Line.at, Char.Dollar) < Line.at) fail();
  const heredoc = create<Heredoc>();
  heredoc.earlier = Heredocs.waiting;
  heredoc.delimiter = delimiter;
  heredoc.stripsTabs = stripsTabs;
  Heredocs.waiting = Heredocs.latest = heredoc;
}

/** Blanks, comments, line breaks and the heredocs after them. Returns the next byte. */
export function skipLines(): i32 {
  while (skipBlanks() === Char.LineFeed) {
    Line.at++;
    const waiting = Heredocs.waiting;
    Heredocs.waiting = NO_HEREDOC;
    if (waiting) readBodies(waiting);
  }
  return peek();
}

function readBodies(heredoc: Heredoc): void {
  if (enter() && heredoc.earlier) readBodies(heredoc.earlier);
  leave();
  const delimiter = heredoc.delimiter;
  const expands = !(delimiter.flags & WordFlag.Quoted);
  const textEnd = Heredocs.textEnd;
  heredoc.bodyStart = Line.at;
  let continued = false;
  for (let line = Line.at; line < textEnd && !failed(); ) {
    const end = findByte(line, textEnd, Char.LineFeed);
    heredoc.bodyEnd = line;
    if (heredoc.stripsTabs) while (load<u8>(line) === Char.Tab) line++;
    const length = i32(end - line);
    // Shells disagree about a delimiter on a continued line, and about one that a substitution's `)` follows.
    if (continued && length <= delimiter.length && sameBytes(line, delimiter.end - length, length)) break;
    if (length >= delimiter.length && sameBytes(line, delimiter.start, delimiter.length)) {
      if (length === delimiter.length) {
        Line.at = min(end + 1, textEnd);
        if (!expands) return;
        const here = Folder.here;
        Folder.here = delimiter.folders;
        readText(heredoc.bodyStart, i32(heredoc.bodyEnd - heredoc.bodyStart), TextKind.Heredoc);
        Folder.here = here;
        return;
      }
      if (Heredocs.substitutions && findByte(line, end, Char.CloseParen) < end) break;
    }
    continued = expands && load<u8>(end - 1) === Char.Backslash;
    line = end + 1;
  }
  fail();
}

const CAT = Char.C | (Char.A << 8) | (Char.T << 16) | (Char.Space << 24);

/**
 * The output of the substitution that was just read from `start`, if it is only `cat <<'END'`, else `NO_WORD`.
 * Agents pass most commit messages that way.
 */
export function literalOutput(before: ShellPart, start: usize): Word {
  const heredoc = Heredocs.latest;
  if (failed() || !heredoc || before.following !== lastPart || load<u32>(start) !== CAT) return NO_WORD;
  const delimiter = heredoc.delimiter;
  const isAlone =
    load<u16>(start, 4) === (Char.Less | (Char.Less << 8)) &&
    delimiter.source - start - 6 <= 1 &&
    delimiter.sourceEnd + 1 === heredoc.bodyStart;
  if (!isAlone || heredoc.stripsTabs || !(delimiter.flags & WordFlag.Quoted)) return NO_WORD;
  if (Line.effects & Effect.Defers) return NO_WORD;
  let end = heredoc.bodyEnd;
  while (end > heredoc.bodyStart && load<u8>(end - 1) === Char.LineFeed) end--;
  return viewWord(heredoc.bodyStart, end);
}
