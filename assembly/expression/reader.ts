// Reads numbers, times and durations from text. Each reader moves through the text, and a step that does not find
// what it expects spoils the reading, which `finish` then reports.

import { isDigit, lowerAscii } from "../bytes";
import { Char } from "../char";
import { UNKNOWN, Value } from "../json/value";
import { Op } from "../layout/expression";
import { Kind } from "../layout/value";
import { spendOnCharacters } from "./budget";
import { daysSinceEpoch, SECONDS_A_DAY } from "./calendar";
import { calculate, newNumber } from "./number";
import { DURATION, isKnown, newValue, TIMESTAMP } from "./values";

const MAX_EXPONENT_DIGITS: usize = 8;

let at: usize = 0;
let end: usize = 0;
let spoilt = false;

export function readNumber(text: Value, wholeOnly: bool): Value {
  begin(text);
  if (!accept(Char.Minus)) accept(Char.Plus);
  const start = load<u8>(text.start) === Char.Plus ? at : text.start;
  skipDigits();
  if (!wholeOnly && accept(Char.Dot)) skipDigits();
  if (!wholeOnly && accept(Char.E)) {
    if (!accept(Char.Minus)) accept(Char.Plus);
    if (end - at > MAX_EXPONENT_DIGITS) return UNKNOWN;
    skipDigits();
  }
  return finish(newValue(Kind.Number, start, i32(end - start)));
}

/** RFC 3339. Without a zone it is UTC, and without a time of day it is midnight. */
export function readTimestamp(text: Value): Value {
  begin(text);
  const year = field(4, 1, 9999, Char.Minus);
  const month = field(2, 1, 12, Char.Minus);
  const days = daysSinceEpoch(year, month, field(2, 1, 31, 0));
  if (spoilt || days >= daysSinceEpoch(year, month + 1, 1)) return UNKNOWN;
  let seconds = i64(days) * SECONDS_A_DAY;
  let fraction = UNKNOWN;
  if (accept(Char.T) || accept(Char.Space)) {
    seconds += hoursAndMinutes(Char.Colon) + field(2, 0, 59, 0);
    const point = at;
    if (accept(Char.Dot)) {
      skipDigits();
      fraction = newValue(Kind.Number, point, i32(at - point));
    }
    if (accept(Char.Plus)) seconds -= hoursAndMinutes(0);
    else if (accept(Char.Minus)) seconds += hoursAndMinutes(0);
    else accept(Char.Z);
  }
  const time = newNumber(seconds, 0, TIMESTAMP);
  return finish(isKnown(fraction) ? calculate(Op.Add, time, fraction, TIMESTAMP) : time);
}

/** As in `-1h30.5m`. */
export function readDuration(text: Value): Value {
  begin(text);
  const op = accept(Char.Minus) ? Op.Subtract : Op.Add;
  if (op === Op.Add) accept(Char.Plus);
  let total = newNumber(0);
  do {
    const start = at;
    skipDigits();
    if (accept(Char.Dot)) skipDigits();
    const amount = newValue(Kind.Number, start, i32(at - start));
    const seconds = calculate(Op.Multiply, amount, unit(), DURATION);
    if (spoilt || !isKnown(seconds) || !spendOnCharacters(32)) return UNKNOWN;
    total = calculate(op, total, seconds, DURATION);
  } while (at < end && isKnown(total));
  return total;
}

/** In seconds. */
function unit(): Value {
  if (acceptExactly(Char.H)) return newNumber(3600);
  const power = acceptExactly(Char.M) ? -3 : acceptExactly(Char.U) ? -6 : acceptExactly(Char.N) ? -9 : 0;
  if (acceptExactly(Char.S)) return newNumber(1, power);
  if (power !== -3) spoilt = true;
  return newNumber(60);
}

function begin(text: Value): void {
  at = text.start;
  spoilt = !spendOnCharacters(text.length);
  end = spoilt ? at : at + text.length;
}

function finish(value: Value): Value {
  return spoilt || at !== end ? UNKNOWN : value;
}

function acceptExactly(byte: i32): bool {
  const found = at < end && load<u8>(at) === byte;
  at += usize(found);
  return found;
}

/** A letter in either case. */
function accept(byte: i32): bool {
  return at < end && lowerAscii(load<u8>(at)) === byte && acceptExactly(load<u8>(at));
}

function skipDigits(): void {
  const start = at;
  while (at < end && isDigit(load<u8>(at))) at++;
  if (at === start) spoilt = true;
}

/** A number of so many digits within bounds, then the `separator` if there is one. */
function field(width: i32, lowest: i32, highest: i32, separator: i32): i32 {
  let value = 0;
  for (; width > 0 && at < end && isDigit(load<u8>(at)); width--) value = value * 10 + (load<u8>(at++) - Char.Zero);
  if (width > 0 || value < lowest || value > highest || (separator && !acceptExactly(separator))) spoilt = true;
  return value;
}

/** In seconds. */
function hoursAndMinutes(separator: i32): i32 {
  return field(2, 0, 23, Char.Colon) * 3600 + field(2, 0, 59, separator) * 60;
}
