// The last failure. Only its place on the tape is noted; the field's name is worked out if someone asks.

import { Buffer } from "../buffer";
import { isDigit, isLetter } from "../bytes";
import { Char } from "../char";
import { link, Text } from "../image";
import { writeQuoted } from "../json/escape";
import { Value } from "../json/value";
import { Kind } from "../layout/value";

/** A key comes from the model, and may be of any length. */
const MAX_KEY_BYTES = 80;

/** How near a value came to fitting, by which the failure of one alternative is chosen over another's. */
export const enum Nearness {
  WrongKind,
  WrongChoice,
  Close,
}

@unmanaged
export class Failure {
  /** A value or a key. */
  place: usize;
  reason: Text;
  /** The name that the object at `place` lacks. */
  missing: Text | null;
  nearness: Nearness;
}

export const failure = changetype<Failure>(memory.data(offsetof<Failure>()));

/** Notes a failure, whose reason a record of the image links to. Returns false. */
export function fail(place: usize, record: usize, position: i32): bool {
  failure.place = place;
  failure.reason = link<Text>(record, position);
  failure.missing = null;
  failure.nearness = Nearness.Close;
  return false;
}

export function writeFailedField(output: Buffer, args: Value): void {
  const place = failure.place;
  output.ascii("args");
  for (let value = args; changetype<usize>(value) < place; ) {
    if (value.kind === Kind.List) {
      let index = 0;
      for (value = value.firstItem; changetype<usize>(value.end) <= place; value = value.end) index++;
      output.byte(Char.OpenBracket).integer(index).byte(Char.CloseBracket);
    } else {
      let key = value.firstKey;
      while (changetype<usize>(key.next) <= place) key = key.next;
      writeKey(output, key.start, key.length);
      value = key.value;
    }
  }
  const missing = failure.missing;
  if (missing) writeKey(output, missing.start, missing.length);
}

function writeKey(output: Buffer, start: usize, length: i32): void {
  let shown = min(length, MAX_KEY_BYTES);
  // As signed bytes, those that continue a code point are the ones below -64.
  while (shown < length && load<i8>(start + shown) < -64) shown--;
  let isPlain = length > 0;
  for (let index = 0; index < shown; index++) {
    const byte = load<u8>(start + index);
    const canFollow = index > 0 && (isDigit(byte) || byte === Char.Minus);
    if (!isLetter(byte) && byte !== Char.Underscore && !canFollow) isPlain = false;
  }
  if (isPlain) output.byte(Char.Dot).bytes(start, shown);
  else writeQuoted(output.byte(Char.OpenBracket), start, shown);
  if (shown < length) output.ascii("...");
  if (!isPlain) output.byte(Char.CloseBracket);
}
