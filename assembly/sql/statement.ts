// Finds the kinds of one statement from its tokens. There is no grammar: a word is judged by its neighbours, and
// a statement is `read` only if it starts as a query and nothing in it gives cause for doubt.

import { create } from "../arena";
import { Char } from "../char";
import { word } from "../image";
import { KIND_SHIFT, MAX_WORD_BYTES, READ_KIND, Role } from "../layout/sql";
import { TextEntry } from "../layout/text-set";
import { Part } from "../part";
import { findText } from "../text-set";
import { nextToken, Token, tokenEnd, tokenStart } from "./lexer";

export const EVERY_KIND = -1;

@unmanaged
export class Statement extends Part {
  /** Sets of kinds: those that it is, and those that it may be. */
  certain: i32;
  possible: i32;
  /** The verbs that stand in it, or may. */
  verbs: i32;
}

export function createStatement(start: usize, length: i32, certain: i32, possible: i32): Statement {
  const statement = create<Statement>();
  statement.next = null;
  statement.start = start;
  statement.length = length;
  statement.certain = certain;
  statement.possible = possible;
  statement.verbs = 0;
  return statement;
}

/** Reads up to a semicolon. Null if only semicolons, spaces and comments are left. */
export function readStatement(words: usize): Statement | null {
  let token: i32 = Char.Semicolon;
  while (token === Char.Semicolon) token = nextToken(true);
  if (token === Token.End) return null;
  const start = tokenStart;
  let end = start;

  let certain = 0;
  let verbs = 0;
  /** Every role seen, with `Impure` for any other doubt about `read`. */
  let seen = 0;
  let isUnreadable = false;
  let holdsText = false;
  let awaitsQuery = true;
  let awaitsSet = false;
  // Stacks with a bit for each open parenthesis, the innermost lowest.
  let inWith: u64 = 0;
  let holdsRows: u64 = 0;

  // Each token is judged once the next is known.
  let before: i32 = Char.OpenParen;
  let rolesBefore = 0;
  let roles = rolesOf(words, token);
  let isQualified = false;
  let isAlias = false;
  while (token !== Token.End && token !== Char.Semicolon) {
    end = tokenEnd;
    const next = nextToken(false);
    let rolesNext = rolesOf(words, next);
    const isName = token === Token.Word || token === Token.QuotedName;
    const isCall = isName && next === Char.OpenParen;
    if (isQualified) roles &= isCall ? Role.Impure | Role.RunsText : Role.Impure;
    if (isCall && !(roles & Role.Pure) && !isAlias && !(inWith & 1)) seen |= Role.Impure;

    const kind = (1 << (roles >> KIND_SHIFT)) & ~READ_KIND;
    let isVerb = false;
    if (awaitsQuery) {
      if (roles & Role.Query) awaitsQuery = false;
      else if (seen & Role.Explain) isVerb = kind !== 0 && !(roles & Role.ExplainOption);
      else if (kind) isVerb = true;
      else if (token !== Char.OpenParen && !(roles & Role.Explain)) {
        // SQL Server takes an unknown first word for a procedure, and clients take a symbol for their own command.
        seen |= Role.Impure | Role.RunsText;
        if (!isName) isUnreadable = true;
        awaitsQuery = false;
      }
    } else if (roles & Role.Into) isVerb = !(seen & Role.TakesInto);
    else if (roles & Role.Set && awaitsSet) awaitsSet = false;
    else if (rolesBefore & Role.On && rolesNext & Role.Reaction) awaitsSet = (rolesNext & Role.Set) !== 0;
    else if (roles & Role.TakesInto && rolesNext & Role.Into) isVerb = true;
    else if (kind && !endsName(next) && !(rolesNext & Role.On) && !(isCall && roles & Role.Pure)) {
      if (roles & Role.Reserved) {
        verbs |= kind;
        isVerb = !(rolesBefore & Role.For);
      } else if (roles & Role.Ambiguous && !(rolesNext & Role.FollowsName)) verbs |= kind;
    }
    if (isVerb) {
      certain |= kind;
      awaitsQuery = false;
    }
    if (isVerb || !kind) {
      seen |= roles;
      if (roles & Role.TakesSet) awaitsSet = isVerb || (rolesNext & Role.Set) !== 0;
    }
    const looksLikeName = !(rolesBefore & Role.For) && (endsName(next) || (rolesNext & Role.FollowsName) !== 0);
    if (rolesBefore & Role.PairStart && roles & Role.PairEnd && !looksLikeName) seen |= Role.Impure;
    if (roles & Role.Query) inWith = (inWith & ~1) | u64(roles & Role.With && before === Char.OpenParen ? 1 : 0);

    isAlias = (roles & Role.As) !== 0;
    if (token === Char.OpenParen) {
      inWith <<= 1;
      holdsRows = (holdsRows << 1) | u64(rolesBefore & Role.Rows ? 1 : 0);
    } else if (token === Char.CloseParen) {
      isAlias = bool(holdsRows & 1);
      inWith >>= 1;
      holdsRows >>= 1;
    } else if (token === Token.Text || token === Char.At) holdsText = true;
    else if (token === Token.LiveComment || token === Char.Backslash) isUnreadable = true;
    else if (token === Token.OddNumber || token === Char.OpenBrace) seen |= Role.Impure;
    else if (token === Char.Colon && next === Char.Equals) seen |= Role.Impure;
    // After a dot or a dollar sign, a pure function's name is someone else's function.
    if (token === Char.Dot || token === Char.Dollar) rolesNext &= ~Role.Pure;
    isQualified = token === Char.Dot && (before === Token.Word || before === Token.QuotedName);

    before = roles & Role.Explain ? Char.OpenParen : token;
    rolesBefore = roles;
    token = next;
    roles = rolesNext;
  }

  verbs |= certain;
  const isRead = !verbs && !awaitsQuery && !(seen & (Role.Impure | Role.RunsText));
  let possible = verbs | (certain ? 0 : READ_KIND);
  if (holdsText && seen & Role.RunsText) possible |= ~READ_KIND;
  if (isRead) certain = READ_KIND;
  const statement = createStatement(start, i32(end - start), certain, possible);
  statement.verbs = verbs;
  if (isUnreadable) {
    statement.certain = 0;
    statement.possible = EVERY_KIND;
  }
  return statement;
}

/** No verb can stand before these. */
function endsName(token: i32): bool {
  const isComparison = token >= Char.Less && token <= Char.Greater;
  const isClosing = token === Char.CloseParen || token === Char.CloseBracket || token === Char.Backtick;
  return isComparison || isClosing || token === Char.Comma;
}

const lowerCase = memory.data(MAX_WORD_BYTES + 16);

/** A word in quotes is no keyword, but SQLite takes any for a table's name. */
function rolesOf(words: usize, token: i32): i32 {
  if (token < Token.Word || token > Token.Text) return 0;
  const quotes = i32(token !== Token.Word);
  const length = i32(tokenEnd - tokenStart) - quotes * 2;
  if (u32(length) > u32(MAX_WORD_BYTES)) return 0;
  for (let offset = 0; offset < length; offset += 16) {
    const bytes = v128.load(tokenStart + quotes + offset);
    const capitals = i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(i8(Char.UpperA))), i8x16.splat(26));
    v128.store(lowerCase + offset, v128.or(bytes, v128.and(capitals, i8x16.splat(0x20))));
  }
  const entry = findText(words, lowerCase, length);
  return entry ? word(entry, TextEntry.Value) & (quotes ? Role.Impure : -1) : 0;
}
