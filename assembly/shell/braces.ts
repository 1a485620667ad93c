// Pairs the braces and brackets that were not quoted: `a{b,c}` is two words, and `[bc]` is a wildcard.

import { findByte, isDigit } from "../bytes";
import { Char } from "../char";
import { Mark } from "../path/mark";
import { enter, leave, spend } from "./line";
import { append, listHead, Word, WordFlag } from "./word";

export function expandBraces(word: Word): Word {
  const head = listHead();
  expand(word, head);
  return head.next ? head.next : word;
}

/** Puts what the word expands to after `last`, and returns the new last word. */
function expand(word: Word, last: Word): Word {
  let open: usize = 0;
  let hasComma = false;
  let close = word.start;
  for (; close < word.end; close++) {
    const byte = load<u8>(close);
    if (byte === Mark.OpenBrace) {
      open = close;
      hasComma = false;
    } else if (byte === Mark.Comma) hasComma = open !== 0;
    else if (byte === Mark.CloseBrace) {
      if (hasComma) break;
      open = 0;
    }
  }
  if (close === word.end) return append(last, settle(word));
  for (let at = open + 1; at <= close; ) {
    const stop = findByte(at, close, Mark.Comma);
    const choice = word.slice(word.start, open);
    choice.add(at, i32(stop - at));
    choice.add(close + 1, i32(word.end - close - 1));
    // The shell drops an empty choice, and expands a `~` that comes to stand first.
    if (!choice.length || (open === word.start && choice.first === Char.Tilde)) choice.mark(Mark.Any, WordFlag.Splits);
    const going = enter() && spend(choice.length);
    if (going) last = expand(choice, last);
    leave();
    if (!going) break;
    at = stop + 1;
  }
  return last;
}

/** Turns the marks that are left into wildcards or plain characters. */
function settle(word: Word): Word {
  const settled = word.slice(word.start, word.start);
  const end = word.end;
  let open: usize = 0;
  let isList = false;
  let isNumeric = false;
  let bracketEnd = word.start;
  let openLength = 0;
  for (let at = word.start; at < end; at++) {
    let byte = i32(load<u8>(at));
    if (byte === Mark.OpenBracket) {
      byte = Char.OpenBracket;
      // To the name's last `]`, which covers every way of pairing them, and the text itself if nothing matches.
      const from = at;
      for (bracketEnd = max(bracketEnd, at); bracketEnd < end && load<u8>(bracketEnd) !== Char.Slash; bracketEnd++) {
        if (load<u8>(bracketEnd) === Char.CloseBracket) at = bracketEnd;
      }
      if (at !== from) {
        settled.mark(Mark.Star, WordFlag.Several);
        continue;
      }
    } else if (byte === Mark.OpenBrace) {
      byte = Char.OpenBrace;
      isNumeric = !isList;
      openLength = settled.length;
      open = at;
    } else if (byte === Mark.CloseBrace) {
      byte = Char.CloseBrace;
      if (isList) {
        // A sequence such as {1..9}, or commas that shells pair in different ways.
        settled.length = openLength;
        if (!isNumeric) settled.length = 0;
        settled.mark(isNumeric ? Mark.Digits : Mark.Any, isNumeric ? WordFlag.Several : WordFlag.Splits);
        isList = isNumeric = false;
        continue;
      }
    } else {
      if (open && (byte === Mark.Comma || load<u16>(at) === (Char.Dot | (Char.Dot << 8)))) isList = true;
      if (byte === Mark.Comma) byte = Char.Comma;
      if (byte !== Char.Dot && !isDigit(byte)) isNumeric = false;
    }
    settled.byte(byte);
  }
  return settled;
}
