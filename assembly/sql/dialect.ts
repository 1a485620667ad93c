// Where databases disagree on what is quoted and what is a comment.

import { word } from "../image";

export const enum Habit {
  /** A backslash escapes the next character in '…'. */
  BackslashInText = 1 << 0,
  /** The same in "…". */
  BackslashInName = 1 << 1,
  /** The same in E'…'. */
  EscapePrefix = 1 << 2,
  DollarQuotes = 1 << 3,
  Backticks = 1 << 4,
  Brackets = 1 << 5,
  /** `]]` stands for `]`. */
  DoubledBrackets = 1 << 6,
  NestedComments = 1 << 7,
  HashComments = 1 << 8,
  /** `--` starts a comment only before a space. */
  SpaceAfterDashes = 1 << 9,
  ReturnEndsComment = 1 << 10,
  /** `$name(…)` is one token, whatever it holds. */
  ArrayParameters = 1 << 11,
  /** Some characters beyond ASCII are spaces or currency signs, and so end a word. */
  AsciiWords = 1 << 12,
  /** A byte order mark between tokens is a space. */
  MarkIsSpace = 1 << 13,
}

const POSTGRESQL = Habit.EscapePrefix | Habit.DollarQuotes | Habit.NestedComments | Habit.ReturnEndsComment;
const MYSQL = Habit.Backticks | Habit.HashComments | Habit.SpaceAfterDashes;
const SQLITE = Habit.Backticks | Habit.Brackets | Habit.ArrayParameters | Habit.MarkIsSpace;
const SQL_SERVER = Habit.Brackets | Habit.DoubledBrackets | Habit.NestedComments | Habit.AsciiWords;

export const DIALECT_COUNT = 8;
const DIALECTS = memory.data<i32>([
  POSTGRESQL,
  POSTGRESQL | Habit.BackslashInText, // standard_conforming_strings = off
  MYSQL | Habit.BackslashInText | Habit.BackslashInName,
  MYSQL | Habit.BackslashInText, // ANSI_QUOTES
  MYSQL, // NO_BACKSLASH_ESCAPES
  SQLITE,
  SQL_SERVER,
  SQL_SERVER | Habit.ReturnEndsComment,
]);

let habits = 0;
/** The habits that have mattered since the first dialect was chosen. */
let consulted = 0;

export function hasHabit(habit: Habit): bool {
  consulted |= habit;
  return (habits & habit) !== 0;
}

/** False if the dialect would read the text just as an earlier one did. */
export function chooseDialect(index: i32): bool {
  habits = word(DIALECTS, index);
  if (index === 0) consulted = 0;
  for (let earlier = 0; earlier < index; earlier++) if (!((habits ^ word(DIALECTS, earlier)) & consulted)) return false;
  return true;
}
