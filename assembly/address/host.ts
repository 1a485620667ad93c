// Host names and IP addresses. Only spellings that every parser reads alike are accepted: not `0x7f.1`, `a%2eb` or
// letters beyond ASCII, which different versions of IDNA map to different names.

import { Buffer } from "../buffer";
import { findByte, hexValue, isDigit, isLetter, lowerAscii } from "../bytes";
import { Char } from "../char";
import { findText } from "../text-set";

const MAX_HOST_BYTES = 254;
const IPV6_DIGITS = 32;
const GROUP_DIGITS = 4;

/** The host as `layout/address.ts` spells it, or null. */
export function readHost(start: usize, end: usize): Buffer | null {
  if (start === end || end - start > usize(MAX_HOST_BYTES)) return null;
  if (load<u8>(start) === Char.OpenBracket) return readIpv6(start + 1, end - 1);
  const hasFinalDot = load<u8>(end - 1) === Char.Dot;
  if (hasFinalDot) end--;
  const host = Buffer.create();
  const copy = host.extend(i32(end - start));
  let label = start;
  let labels = 0;
  let octets = 0;
  let number = 0;
  for (let at = start; at <= end; at++) {
    const byte = at < end ? lowerAscii(load<u8>(at)) : Char.Dot;
    if (at < end) store<u8>(copy + at - start, byte);
    if (isDigit(byte)) number = min(number * 10 + byte - Char.Zero, 256);
    else if (isLetter(byte) || byte === Char.Minus || byte === Char.Underscore) number = 256;
    else if (byte !== Char.Dot || at === label) return null;
    else {
      labels++;
      if (number < 256 && (at === label + 1 || load<u8>(label) !== Char.Zero)) octets++;
      // No top-level domain starts with a digit, so such a host is some spelling of an IPv4 address.
      if (at === end && isDigit(load<u8>(label)) && (labels !== 4 || octets !== 4 || hasFinalDot)) return null;
      label = at + 1;
      number = 0;
    }
  }
  return host;
}

/** How much of the host, from its end, the last `findHost` matched. */
export let matchedBytes = 0;

/** The entry for the host's longest ending of at most `mostBytes` that the set has, or 0. */
export function findHost(hosts: usize, host: Buffer, mostBytes: i32): usize {
  const end = host.start + host.length;
  for (let at = host.start; at <= end; at = at < end ? findByte(at + 1, end, Char.Dot) : at + 1) {
    matchedBytes = i32(end - at);
    const entry = matchedBytes <= mostBytes ? findText(hosts, at, matchedBytes) : 0;
    if (entry) return entry;
  }
  return 0;
}

function readIpv6(at: usize, end: usize): Buffer | null {
  if (at >= end || load<u8>(end) !== Char.CloseBracket) return null;
  const host = Buffer.create().byte(Char.OpenBracket);
  const digits = host.extend(IPV6_DIGITS);
  memory.fill(digits, u8(Char.Zero), IPV6_DIGITS);
  let count = 0;
  let gap = -1;
  while (at < end) {
    if (gap < 0 && load<u16>(at) === (Char.Colon | (Char.Colon << 8))) {
      gap = count;
      at += 2;
      if (at === end) break;
    } else if (count > 0 && load<u8>(at++) !== Char.Colon) return null;
    let length = 0;
    while (hexValue(load<u8>(at + length)) >= 0) length++;
    if (length === 0 || length > GROUP_DIGITS || count === IPV6_DIGITS) return null;
    count += GROUP_DIGITS;
    for (; length > 0; length--) store<u8>(digits + count - length, lowerAscii(load<u8>(at++)));
  }
  if (gap >= 0 === (count === IPV6_DIGITS)) return null;
  if (gap >= 0) {
    memory.copy(digits + gap + IPV6_DIGITS - count, digits + gap, count - gap);
    memory.fill(digits + gap, u8(Char.Zero), IPV6_DIGITS - count);
  }
  // `::ffff:7f00:1` reaches an IPv4 address. Of the addresses that start with so many zeros, only `::` and `::1` do not.
  let zeros = 0;
  while (zeros < IPV6_DIGITS && load<u8>(digits + zeros) === Char.Zero) zeros++;
  return zeros >= IPV6_DIGITS / 2 && zeros < IPV6_DIGITS - 1 ? null : host;
}
