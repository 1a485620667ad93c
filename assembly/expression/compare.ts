// Equality and order. Values of different types are neither equal nor unequal.

import { compareBytes, sameBytes } from "../bytes";
import { Value } from "../json/value";
import { Kind, MAX_DEPTH, Truth } from "../layout/value";
import { both, truthOf } from "../truth";
import { isSpent, spend, spendOnBytes } from "./budget";
import { compareNumbers } from "./number";
import { isBoolean, isKnown, isNumeric, memberOf, take } from "./values";

export const UNORDERED = i32.MAX_VALUE;

/** Negative, zero or positive, or `UNORDERED`. */
export function order(left: Value, right: Value): i32 {
  const kind = i32(left.kind);
  if (isBoolean(kind) && isBoolean(right.kind)) return kind - right.kind;
  if (kind !== right.kind) return UNORDERED;
  if (isNumeric(kind)) return compareNumbers(left, right);
  if (kind !== Kind.Text || !spendOnBytes(min(left.length, right.length))) return UNORDERED;
  return compareBytes(left.start, left.length, right.start, right.length);
}

export function equals(left: Value, right: Value, depth: i32 = 0): Truth {
  const kind = i32(left.kind);
  if (!spend(1) || !isKnown(left)) return Truth.Unknown;
  if (kind !== right.kind) return isBoolean(kind) && isBoolean(right.kind) ? Truth.False : Truth.Unknown;
  if (isNumeric(kind)) return truthOf(compareNumbers(left, right) === 0);
  if (kind < Kind.List) return Truth.True;
  const length = left.length;
  if (length !== right.length) return Truth.False;
  if (kind === Kind.Text) {
    const leftStart = left.start;
    const rightStart = right.start;
    return truthOf(spend(length >> 4) && inline.always(sameBytes(leftStart, rightStart, length)));
  }
  if (depth > MAX_DEPTH) return Truth.Unknown;
  return kind === Kind.List ? listsEqual(left, right, depth + 1) : objectsEqual(left, right, depth + 1);
}

function listsEqual(left: Value, right: Value, depth: i32): Truth {
  let truth = Truth.True;
  let other = right.firstItem;
  for (let item = left.firstItem; item !== left.end && truth !== Truth.False && !isSpent(); item = item.end) {
    truth = both(truth, equals(take(item), take(other), depth));
    other = other.end;
  }
  return truth;
}

function objectsEqual(left: Value, right: Value, depth: i32): Truth {
  let truth = Truth.True;
  for (let key = left.firstKey; key !== left.endKey && truth !== Truth.False && !isSpent(); key = key.next) {
    const other = memberOf(right, key.start, key.length);
    // Looked up on both sides, so that keys that differ only in case are unknown whichever object holds them.
    const own = memberOf(left, key.start, key.length);
    truth = other.kind === Kind.Absent && isKnown(own) ? Truth.False : both(truth, equals(own, other, depth));
  }
  return truth;
}
