import { Char } from "../char";
import { Digits } from "../decimal";
import { Text } from "../image";
import { Value } from "../json/value";

/** A divisor has fewer factors of 2, or of 5, than this, so further zeros change nothing. */
const MOST_USEFUL_ZEROS = 64;

const digits = changetype<Digits>(memory.data(offsetof<Digits>()));

/** Exactly: 0.07 is a multiple of 0.01. Each number is taken as whole digits times a power of ten. */
export function isMultiple(value: Value, divisor: Text): bool {
  digits.read(divisor.start, divisor.length);
  const modulus = remainder(u64.MAX_VALUE, 0);
  const power = digits.magnitude - digits.count;
  if (digits.read(value.start, value.length).sign === 0) return true;
  // The digits do not end in zero, so no multiple can reach further behind the point than the divisor does.
  const zeros = digits.magnitude - digits.count - power;
  return zeros >= 0 && remainder(modulus, min(zeros, MOST_USEFUL_ZEROS)) === 0;
}

function remainder(modulus: u64, zeros: i32): u64 {
  let rest: u64 = 0;
  for (let at = digits.start; at < digits.end + zeros; at++) {
    const byte = at < digits.end ? i32(load<u8>(at)) : Char.Zero;
    if (byte !== Char.Dot) rest = (rest * 10 + (byte - Char.Zero)) % modulus;
  }
  return rest;
}
