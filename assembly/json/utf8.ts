// Validates UTF-8 sixteen bytes at a time, by the method of Keiser and Lemire ("Validating UTF-8 in less than one
// instruction per byte"). Each fault that two neighbouring bytes can show has a bit. Three tables, indexed by the
// nibbles of the first byte and the high nibble of the second, say which faults each nibble allows, and a fault is
// present where all three agree.

const CUT_SHORT: i8 = 0x01; // a lead byte, then no continuation
const STRAY: i8 = 0x02; // ASCII, then a continuation
const OVERLONG_3: i8 = 0x04; // E0, then 80 to 9F
const PAST_UNICODE: i8 = 0x08; // F4 or more, then 90 or more
const SURROGATE: i8 = 0x10; // ED, then A0 or more
const OVERLONG_2: i8 = 0x20; // C0 or C1
const BAD_4: i8 = 0x40; // F0 (overlong) or F5 and more (too large), then 80 to 8F
const TWO_CONTINUATIONS: i8 = -0x80; // right only as the third or fourth byte of a code point

const ANY_LOW: i8 = CUT_SHORT | STRAY | TWO_CONTINUATIONS;
const HIGH_LOW: i8 = ANY_LOW | PAST_UNICODE | BAD_4;
const CONTINUATION: i8 = STRAY | OVERLONG_2 | TWO_CONTINUATIONS;

// biome-ignore format: four nibbles a line
const FIRST_HIGH = memory.data<i8>([
  STRAY, STRAY, STRAY, STRAY,
  STRAY, STRAY, STRAY, STRAY,
  TWO_CONTINUATIONS, TWO_CONTINUATIONS, TWO_CONTINUATIONS, TWO_CONTINUATIONS,
  CUT_SHORT | OVERLONG_2, CUT_SHORT, CUT_SHORT | OVERLONG_3 | SURROGATE, CUT_SHORT | PAST_UNICODE | BAD_4,
]);
// biome-ignore format: four nibbles a line
const FIRST_LOW = memory.data<i8>([
  ANY_LOW | OVERLONG_2 | OVERLONG_3 | BAD_4, ANY_LOW | OVERLONG_2, ANY_LOW, ANY_LOW,
  ANY_LOW | PAST_UNICODE, HIGH_LOW, HIGH_LOW, HIGH_LOW,
  HIGH_LOW, HIGH_LOW, HIGH_LOW, HIGH_LOW,
  HIGH_LOW, HIGH_LOW | SURROGATE, HIGH_LOW, HIGH_LOW,
]);
// biome-ignore format: four nibbles a line
const SECOND_HIGH = memory.data<i8>([
  CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT,
  CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT,
  CONTINUATION | OVERLONG_3 | BAD_4, CONTINUATION | OVERLONG_3 | PAST_UNICODE,
  CONTINUATION | SURROGATE | PAST_UNICODE, CONTINUATION | SURROGATE | PAST_UNICODE,
  CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT,
]);

/** Whether the bytes from `start` to `end` are UTF-8. The byte at `end` must be ASCII. */
export function isUtf8(start: usize, end: usize): bool {
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  let previous = i8x16.splat(0);
  let faults = i8x16.splat(0);
  for (let at = start; at <= end; at += 16) {
    let bytes = v128.load(at);
    if (end - at < 16) bytes = v128.and(bytes, i8x16.lt_u(lanes, i8x16.splat(i8(end - at))));
    if (i8x16.bitmask(v128.or(bytes, previous))) faults = v128.or(faults, inline.always(faultsIn(previous, bytes)));
    previous = bytes;
  }
  return !v128.any_true(faults);
}

function faultsIn(previous: v128, bytes: v128): v128 {
  const back1 = i8x16.shuffle(previous, bytes, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
  const back2 = i8x16.shuffle(previous, bytes, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29);
  const back3 = i8x16.shuffle(previous, bytes, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28);
  const byFirst = v128.and(
    i8x16.swizzle(v128.load(FIRST_HIGH), i8x16.shr_u(back1, 4)),
    i8x16.swizzle(v128.load(FIRST_LOW), v128.and(back1, i8x16.splat(0x0f))),
  );
  const pairFaults = v128.and(byFirst, i8x16.swizzle(v128.load(SECOND_HIGH), i8x16.shr_u(bytes, 4)));
  // The top bit is set two bytes after E0 or more, and three bytes after F0 or more.
  const thirdOrFourth = v128.or(i8x16.sub_sat_u(back2, i8x16.splat(0x60)), i8x16.sub_sat_u(back3, i8x16.splat(0x70)));
  return v128.xor(pairFaults, v128.and(thirdOrFourth, i8x16.splat(TWO_CONTINUATIONS)));
}
