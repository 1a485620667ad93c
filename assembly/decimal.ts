// Exact decimals, read from their JSON text. `120.50`, `1.205e2` and `12050e-2` all read as the
// significant digits 1205 with magnitude 3, that is 0.1205 × 10³. Comparing takes time in the digits.

import { Buffer } from "./buffer";
import { isDigit } from "./bytes";
import { Char } from "./char";

/** The most zeros that a canonical number spells out, so that `1e999999999` stays short. */
const MAX_PLAIN_ZEROS = 40;
/** Decimals of up to this many digits all have different doubles. */
const DOUBLE_DIGITS = 15;

@unmanaged
export class Digits {
  /** -1, 0 or 1. The other fields mean nothing for zero. */
  sign: i32;
  magnitude: i32;
  /** From the first digit that is not zero to just past the last. The decimal point may stand among them. */
  start: usize;
  end: usize;
  count: i32;

  /** Reads a number that is valid JSON. */
  read(start: usize, length: i32): Digits {
    const end = start + length;
    const negative = load<u8>(start) === Char.Minus;
    let point: usize = 0;
    let first: usize = 0;
    let last: usize = 0;
    let at = start + usize(negative);
    for (; at < end; at++) {
      const byte = load<u8>(at);
      if (byte === Char.Dot) point = at;
      else if (!isDigit(byte)) break;
      else if (byte !== Char.Zero) {
        if (!first) first = at;
        last = at;
      }
    }
    if (!point) point = at;
    this.sign = first ? (negative ? -1 : 1) : 0;
    this.magnitude = i32(point - first) + i32(first > point) + readExponent(at, end);
    this.start = first;
    this.end = last + 1;
    this.count = i32(last + 1 - first) - i32(first < point && point < last);
    return this;
  }
}

const left = changetype<Digits>(memory.data(offsetof<Digits>()));
const right = changetype<Digits>(memory.data(offsetof<Digits>()));

/** -1, 0 or 1. */
export function compareDecimals(leftStart: usize, leftLength: i32, rightStart: usize, rightLength: i32): i32 {
  const sign = left.read(leftStart, leftLength).sign;
  if (sign !== right.read(rightStart, rightLength).sign) return sign < right.sign ? -1 : 1;
  if (sign === 0) return 0;
  if (left.magnitude !== right.magnitude) return left.magnitude < right.magnitude ? -sign : sign;
  let leftAt = left.start;
  let rightAt = right.start;
  for (; leftAt < left.end && rightAt < right.end; leftAt++, rightAt++) {
    if (load<u8>(leftAt) === Char.Dot) leftAt++;
    if (load<u8>(rightAt) === Char.Dot) rightAt++;
    if (load<u8>(leftAt) !== load<u8>(rightAt)) return load<u8>(leftAt) < load<u8>(rightAt) ? -sign : sign;
  }
  return (i32(leftAt < left.end) - i32(rightAt < right.end)) * sign;
}

export function isWholeNumber(start: usize, length: i32): bool {
  return left.read(start, length).sign === 0 || left.magnitude >= left.count;
}

/** The double whose shortest spelling is this number, or NaN where it would take work to tell that there is one. */
export function shortDouble(start: usize, length: i32): f64 {
  if (length > DOUBLE_DIGITS) return NaN;
  const negative = load<u8>(start) === Char.Minus;
  let digits: i64 = 0;
  let scale: i64 = 0;
  for (let at = start + usize(negative), end = start + length; at < end; at++) {
    const byte = i32(load<u8>(at));
    if (isDigit(byte)) {
      digits = digits * 10 + (byte - Char.Zero);
      scale *= 10;
    } else if (byte === Char.Dot) scale = 1;
    else return NaN;
  }
  const value = f64(negative ? -digits : digits);
  return scale ? value / f64(scale) : value;
}

/** Adds the one spelling that all equal numbers share. */
export function writeCanonicalDecimal(output: Buffer, start: usize, length: i32): void {
  const digits = left.read(start, length);
  const magnitude = digits.magnitude;
  if (digits.sign < 0) output.byte(Char.Minus);
  if (digits.sign === 0) output.byte(Char.Zero);
  else if (magnitude < -MAX_PLAIN_ZEROS || magnitude > digits.count + MAX_PLAIN_ZEROS) {
    writeDigits(output, digits, 1);
    output.ascii("e").integer(magnitude - 1);
  } else {
    if (magnitude <= 0) output.ascii("0.");
    for (let zeros = -magnitude; zeros > 0; zeros--) output.byte(Char.Zero);
    writeDigits(output, digits, magnitude);
    for (let zeros = magnitude - digits.count; zeros > 0; zeros--) output.byte(Char.Zero);
  }
}

function writeDigits(output: Buffer, digits: Digits, beforePoint: i32): void {
  for (let at = digits.start, written = 0; at < digits.end; at++) {
    if (load<u8>(at) === Char.Dot) continue;
    output.byte(load<u8>(at));
    if (++written === beforePoint && written < digits.count) output.byte(Char.Dot);
  }
}

/** The value of an `e-12` at `at`, or 0 if the number ends there. */
function readExponent(at: usize, end: usize): i32 {
  let exponent = 0;
  for (let digit = at + 1; digit < end; digit++) {
    if (isDigit(load<u8>(digit))) exponent = exponent * 10 + (load<u8>(digit) - Char.Zero);
  }
  return at < end && load<u8>(at, 1) === Char.Minus ? -exponent : exponent;
}
