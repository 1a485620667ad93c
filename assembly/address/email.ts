// `emailDomain`: a list of `ann@acme.example` or `"Lee, Ann" <ann@acme.example>`. The mail standards allow much more
// (groups, routes, quoted local parts), but mail software disagrees on where such mail goes, so it is unknown.

import { mark, rewind } from "../arena";
import { findByte, isDigit, isLetter } from "../bytes";
import { Char } from "../char";
import { Value } from "../json/value";
import { Truth } from "../layout/value";
import { findHost, readHost } from "./host";
import { hasControlCharacter } from "./url";

export function testEmailDomain(domains: usize, text: Value): Truth {
  const end = text.start + text.length;
  if (hasControlCharacter(text.start, end)) return Truth.Unknown;
  /** A bit for each `Truth` that an address had. */
  let truths = 0;
  // Of the present item of the list.
  let hasAddress = false;
  let hasName = false;
  for (let at = text.start; at <= end; at++) {
    const byte = at < end ? i32(load<u8>(at)) : Char.Comma;
    if (byte === Char.Space) continue;
    if (byte === Char.Comma || byte === Char.Semicolon) {
      if (hasName && !hasAddress) return Truth.Unknown;
      hasAddress = false;
      hasName = false;
    } else if (byte === Char.OpenParen) at = endOfComment(at, end);
    else if (hasAddress) return Truth.Unknown;
    else if (byte === Char.Quote) {
      at = endOfQuotedName(at, end);
      hasName = true;
    } else {
      const isAngled = byte === Char.Less;
      const start = at + usize(isAngled);
      at = endOfWord(start, end);
      hasAddress = findByte(start, at, Char.At) < at;
      if (
        at === start ||
        (isAngled ? !hasAddress || at === end || load<u8>(at) !== Char.Greater : hasAddress && hasName)
      ) {
        return Truth.Unknown;
      }
      if (hasAddress) truths |= 1 << testAddress(domains, start, at);
      hasName = true;
      if (!isAngled) at--;
    }
    if (!at) return Truth.Unknown;
  }
  return truths === 1 << Truth.True ? Truth.True : truths === 1 << Truth.False ? Truth.False : Truth.Unknown;
}

function testAddress(domains: usize, start: usize, end: usize): Truth {
  const sign = findByte(start, end, Char.At);
  if (sign === start || load<u8>(sign + 1) === Char.OpenBracket) return Truth.Unknown;
  // `%` and `!` route mail onwards, `=?` starts an encoded word, and `|` and `/` name programs and files.
  for (let at = start; at < sign; at++) {
    const byte = i32(load<u8>(at));
    const isMark = byte === Char.Dot || byte === Char.Minus || byte === Char.Plus || byte === Char.Underscore;
    if (
      !isLetter(byte) &&
      !isDigit(byte) &&
      !isMark &&
      byte !== Char.Apostrophe &&
      byte !== Char.Equals &&
      byte !== Char.Ampersand
    ) {
      return Truth.Unknown;
    }
  }
  const before = mark();
  const host = readHost(sign + 1, end);
  const truth = !host ? Truth.Unknown : findHost(domains, host, host.length) ? Truth.True : Truth.False;
  rewind(before);
  return truth;
}

function endOfWord(at: usize, end: usize): usize {
  while (at < end && load<u8>(at) !== Char.Space && !isSpecial(load<u8>(at))) at++;
  return at;
}

/** The closing parenthesis, or 0 if the comment holds what a careless reader could take for an address. */
function endOfComment(at: usize, end: usize): usize {
  for (at++; at < end && load<u8>(at) !== Char.At && !isSpecial(load<u8>(at)); ) at++;
  return at < end && load<u8>(at) === Char.CloseParen ? at : 0;
}

/** The closing quote, or 0 if a reader that ignores quotes would find another address in the name. */
function endOfQuotedName(at: usize, end: usize): usize {
  let hasSign = false;
  let hasSpecial = false;
  for (at++; at < end; at++) {
    let byte = i32(load<u8>(at));
    if (byte === Char.Quote) return hasSign && hasSpecial ? 0 : at;
    if (isSpecial(byte)) hasSpecial = true;
    if (byte === Char.Backslash) byte = load<u8>(++at);
    if (byte === Char.At) hasSign = true;
  }
  return 0;
}

function isSpecial(byte: i32): bool {
  const isPunctuation = byte === Char.Comma || byte === Char.Colon || byte === Char.Semicolon;
  const isBracket = byte === Char.Less || byte === Char.Greater || byte === Char.OpenParen || byte === Char.CloseParen;
  return isPunctuation || isBracket || byte === Char.Quote || byte === Char.Backslash;
}
