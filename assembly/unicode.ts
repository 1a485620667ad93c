// Code points in text that is already known to be valid UTF-8.

import { casemap } from "util/casemap";
import { lowerAscii } from "./bytes";

/** The length in bytes of the code point that starts at `at`. */
export function codePointBytes(at: usize): i32 {
  return max(clz(~(i32(load<u8>(at)) << 24)), 1);
}

export function codePointAt(at: usize): i32 {
  const bytes = codePointBytes(at);
  if (bytes === 1) return load<u8>(at);
  let codePoint = i32(load<u8>(at)) & (0x7f >> bytes);
  for (let index = 1; index < bytes; index++) codePoint = (codePoint << 6) | (load<u8>(at + index) & 0x3f);
  return codePoint;
}

/** Writes a code point, and returns the address after it. */
export function storeCodePoint(at: usize, codePoint: i32): usize {
  if (codePoint < 0x80) {
    store<u8>(at, codePoint);
    return at + 1;
  }
  const bytes = codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
  for (let index = bytes - 1; index > 0; index--) {
    store<u8>(at + index, 0x80 | (codePoint & 0x3f));
    codePoint >>= 6;
  }
  store<u8>(at, (0xf00 >> bytes) | codePoint);
  return at + bytes;
}

export function countCodePoints(start: usize, length: i32): i32 {
  let count = 0;
  for (let offset = 0; offset < length; offset += 16) {
    // As signed bytes, continuation bytes are the ones below -64.
    const leads = i8x16.bitmask(i8x16.ge_s(v128.load(start + offset), i8x16.splat(-64)));
    count += popcnt(leads & ((1 << min(length - offset, 16)) - 1));
  }
  return count;
}

/** Through upper case and back, so that the long s meets `s` and the Kelvin sign meets `k`. */
export function foldCase(codePoint: i32): i32 {
  return codePoint < 0x80 ? lowerAscii(codePoint) : casemap(casemap(codePoint, 1), 0);
}

export function sameIgnoringCase(left: usize, leftLength: i32, right: usize, rightLength: i32): bool {
  const leftEnd = left + leftLength;
  const rightEnd = right + rightLength;
  while (left < leftEnd && right < rightEnd) {
    if (foldCase(codePointAt(left)) !== foldCase(codePointAt(right))) return false;
    left += codePointBytes(left);
    right += codePointBytes(right);
  }
  return left === leftEnd && right === rightEnd;
}
