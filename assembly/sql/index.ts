// `sql`: splits text into statements, and says what kinds each is.
//
// Nobody tells us which database will run the text, so it is read as each would read it. `'a\'; DROP TABLE t; --'`
// is one statement to MySQL and two to PostgreSQL, and so is unknown. Most text has nothing on which they differ,
// and is read once. At worst it is read `DIALECT_COUNT` times.

import { findByte } from "../bytes";
import { word } from "../image";
import { Value } from "../json/value";
import { MAX_PARTS } from "../layout/policy";
import { SqlPatterns } from "../layout/sql";
import { Truth } from "../layout/value";
import { Part } from "../part";
import { chooseDialect, DIALECT_COUNT } from "./dialect";
import { isByteOrderMark, isUnclosed, MARK_BYTES, startLexer } from "./lexer";
import { readStatement } from "./reader";
import { createStatement, EVERY_KIND, Statement } from "./statement";

export function splitSql(words: usize, text: Value): Part {
  const marked = isByteOrderMark(text.start, text.start + text.length) ? MARK_BYTES : 0;
  const first = readInEveryDialect(words, text.start + marked, text.length - marked);
  if (!first) return createStatement(text.start, text.length, 0, EVERY_KIND);
  for (let part: Part | null = first; part; ) {
    const statement = changetype<Statement>(part);
    part = statement.next;
    addPartForEachVerb(statement);
  }
  return first;
}

export function testSql(patterns: usize, part: Part): Truth {
  const statement = changetype<Statement>(part);
  const kinds = word(patterns, SqlPatterns.Kinds);
  if (statement.certain & kinds) return Truth.True;
  return statement.possible & (kinds | word(patterns, SqlPatterns.NearKinds)) ? Truth.Unknown : Truth.False;
}

/** Null if there is no statement, or if the dialects do not find the same ones. */
function readInEveryDialect(words: usize, start: usize, length: i32): Part | null {
  // Some drivers stop at a zero byte.
  if (findByte(start, start + length, 0) < start + length) return null;
  const head = createStatement(0, 0, 0, 0);
  // A quote left open is an error, which hides nothing. But some dialect must be able to read the text.
  let isClosed = false;
  for (let dialect = 0; dialect < DIALECT_COUNT; dialect++) {
    if (!chooseDialect(dialect)) continue;
    startLexer(start, length);
    let last = head;
    for (let count = 0; count <= MAX_PARTS; count++) {
      const reading = readStatement(words);
      if (!reading) break;
      if (dialect === 0) last.next = reading;
      last = changetype<Statement>(last.next);
      if (!last || last.start !== reading.start) return null;
      last.certain &= reading.certain;
      last.possible |= reading.possible;
      last.verbs |= reading.verbs;
    }
    if (last.next) return null;
    if (!isUnclosed) isClosed = true;
  }
  return isClosed ? head.next : null;
}

/** So that a rule that allows `insert` does not let a `DELETE` ride along in the same statement. */
function addPartForEachVerb(statement: Statement): void {
  if (popcnt(statement.verbs) < 2) return;
  for (let verbs = statement.verbs; verbs; verbs &= verbs - 1) {
    const verb = verbs & -verbs;
    const part = createStatement(statement.start, statement.length, statement.certain & verb, verb);
    part.next = statement.next;
    statement.next = part;
  }
}
