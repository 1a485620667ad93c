// Checks on a list's items.

import { allocate, mark, rewind } from "../arena";
import { Buffer } from "../buffer";
import { hasLink, List, link } from "../image";
import { sameKey, sortedKeys } from "../json/keys";
import { Key, placeValue, Value } from "../json/value";
import { writeJson } from "../json/write";
import { Check, ItemsCheck } from "../layout/schema";
import { Kind, VALUE_BYTES } from "../layout/value";
import { meets } from "./branches";
import { BYTES_A_STEP_BITS, spend } from "./budget";
import { fail } from "./failure";
import { fits } from "./node";

export function fitsItems(check: usize, list: Value): bool {
  const first = link<List>(check, Check.Operand);
  for (let item = list.firstItem, index = 0; item !== list.end; item = item.end, index++) {
    if (index >= first.count && !hasLink(check, ItemsCheck.Rest)) break;
    if (!fits(index < first.count ? first.link<usize>(index) : link<usize>(check, ItemsCheck.Rest), item)) return false;
  }
  return true;
}

export function countFitting(node: usize, list: Value): i32 {
  let count = 0;
  for (let item = list.firstItem; item !== list.end; item = item.end) count += i32(meets(node, item));
  return count;
}

/** Each item's canonical text becomes a key of a made-up object, whose keys are then sorted. */
export function hasUniqueItems(check: usize, list: Value): bool {
  const before = mark();
  const object = placeValue(allocate((list.length + 1) * VALUE_BYTES), Kind.Object, 0, list.length);
  const texts = Buffer.create();
  let key = object.firstKey;
  for (let item = list.firstItem; item !== list.end; item = item.end, key = key.next) {
    key.start = texts.length;
    writeJson(texts, item, true);
    key.length = texts.length - i32(key.start);
    key.fingerprint = changetype<u32>(item);
    key.next = changetype<Key>(key.value);
  }
  for (let placed = object.firstKey; placed !== key; placed = placed.next) placed.start += texts.start;
  const keys = sortedKeys(object);
  let index = 1;
  while (index < list.length && !sameKey(keys.at(index - 1), keys.at(index))) index++;
  const isUnique = index >= list.length || fail(keys.at(index).fingerprint, check, Check.Reason);
  rewind(before);
  return spend(texts.length >> BYTES_A_STEP_BITS) && isUnique;
}
