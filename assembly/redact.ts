// Hides secrets. A value is secret if the policy names its field or its key, in any letter case. Text that repeats
// a secret is hidden too, since tools echo their arguments in results and errors.

import { Buffer } from "./buffer";
import { findByte, sameBytes } from "./bytes";
import { Char } from "./char";
import { link, Text, word } from "./image";
import { writeQuoted } from "./json/escape";
import { Value } from "./json/value";
import { writeJson } from "./json/write";
import { FieldRecord, PolicyRecord, Step } from "./layout/policy";
import { Kind, Root, ValueFlag } from "./layout/value";
import { matchingGroups } from "./matcher";
import { policyList } from "./policy";
import { root } from "./roots";
import { sameIgnoringCase } from "./unicode";

/** Bounds the search for echoes. With more secrets than this in one call, all long text is taken for an echo. */
const MAX_SECRETS = 64;
/** Shorter secrets turn up in harmless text by chance. */
const SHORTEST_ECHO = 6;
/** Keeps each search linear. Text that starts as a secret does for this long is taken for it. */
const LONGEST_COMPARED = 48;

const secrets = memory.data(MAX_SECRETS * 4);
let secretCount = 0;

/** Flags the secrets in every part of the call. */
export function markSecrets(): void {
  secretCount = 0;
  const fields = policyList(PolicyRecord.RedactedFields);
  for (let index = 0; index < fields.count; index++) {
    const path = Buffer.create();
    let field = fields.link<usize>(index);
    for (; word(field, FieldRecord.Step) !== Step.Root; field = link<usize>(field, FieldRecord.Parent)) {
      store<usize>(path.extend(4), field);
    }
    markPath(root(word(field, FieldRecord.Operand)), path.start, path.length >> 2);
  }
  for (let which = Root.Args; which <= Root.Result; which++) markKeys(root(which), false);
}

/** `path` holds fields from the deepest up. A key applies to each item of a list that stands in its way. */
function markPath(value: Value, path: usize, steps: i32): void {
  if (steps === 0) {
    if (value.kind > u8(Kind.Null)) value.flags |= u8(ValueFlag.Secret);
    return;
  }
  const field = load<usize>(path + ((steps - 1) << 2));
  const byKey = word(field, FieldRecord.Step) === Step.Key;
  if (value.kind === Kind.List) {
    for (let item = value.firstItem, index = 0; item !== value.end; item = item.end, index++) {
      if (byKey || index === word(field, FieldRecord.Operand)) markPath(item, path, steps - i32(!byKey));
    }
  } else if (value.kind === Kind.Object && byKey) {
    const name = link<Text>(field, FieldRecord.Operand);
    for (let key = value.firstKey; key !== value.endKey; key = key.next) {
      if (sameIgnoringCase(key.start, key.length, name.start, name.length)) markPath(key.value, path, steps - 1);
    }
  }
}

/** Flags values by their keys, and notes each text and number that is in a flagged value. */
function markKeys(value: Value, inSecret: bool): void {
  if (value.flags & ValueFlag.Secret) inSecret = true;
  if (value.kind === Kind.List) {
    for (let item = value.firstItem; item !== value.end; item = item.end) markKeys(item, inSecret);
  } else if (value.kind === Kind.Object) {
    for (let key = value.firstKey; key !== value.endKey; key = key.next) {
      if (matchingGroups(policyList(PolicyRecord.RedactedKeys), key.start, key.length)) {
        key.value.flags |= u8(ValueFlag.Secret);
      }
      markKeys(key.value, inSecret);
    }
  } else if (inSecret && value.kind >= u8(Kind.Number)) {
    if (secretCount < MAX_SECRETS) store<Value>(secrets + (secretCount << 2), value.decoded());
    secretCount++;
  }
}

/** Whether canonical JSON holds any secret, however short. */
export function quotesSecret(json: Buffer): bool {
  for (let index = 0; index < min(secretCount, MAX_SECRETS); index++) {
    const secret = secretAt(index);
    const spelt = Buffer.create();
    writeJson(spelt, secret, true);
    const quotes = i32(secret.kind === Kind.Text);
    if (secret.length && contains(json.start, json.length, spelt.start + quotes, spelt.length - quotes * 2))
      return true;
  }
  return secretCount > MAX_SECRETS;
}

function echoesSecret(value: Value): bool {
  if (value.decoded().length < SHORTEST_ECHO) return false;
  for (let index = 0; index < min(secretCount, MAX_SECRETS); index++) {
    const secret = secretAt(index);
    if (secret.length >= SHORTEST_ECHO && contains(value.start, value.length, secret.start, secret.length)) return true;
  }
  return secretCount > MAX_SECRETS;
}

function secretAt(index: i32): Value {
  return load<Value>(secrets + (index << 2));
}

function contains(start: usize, length: i32, secret: usize, secretLength: i32): bool {
  if (secretLength > length) return false;
  const end = start + length - secretLength + 1;
  const first = load<u8>(secret);
  for (let at = findByte(start, end, first); at < end; at = findByte(at + 1, end, first)) {
    if (sameBytes(at, secret, min(secretLength, LONGEST_COMPARED))) return true;
  }
  return false;
}

/** Whether text holds `"KEY":` for a secret key, as JSON does that has been written into it, once or more. */
function holdsSecretKey(value: Value): bool {
  const start = value.decoded().start;
  const end = start + value.length;
  for (let open = findByte(start, end, Char.Quote); open < end; ) {
    const close = findByte(open + 1, end, Char.Quote);
    let next = close + 1;
    while (next < end && load<u8>(next) <= u8(Char.Space)) next++;
    if (next < end && load<u8>(next) === Char.Colon) {
      let keyEnd = close;
      while (load<u8>(keyEnd - 1) === Char.Backslash) keyEnd--;
      if (matchingGroups(policyList(PolicyRecord.RedactedKeys), open + 1, i32(keyEnd - open - 1))) return true;
    }
    open = close;
  }
  return false;
}

/**
 * `isFromTool` also hides text with a secret key in it, since tools often give JSON as text. In arguments, that would let
 * an agent keep any command off the record.
 */
export function writeRedacted(output: Buffer, value: Value, isFromTool: bool): void {
  const isScalar = value.kind >= u8(Kind.Number);
  const holdsSecret = isFromTool && value.kind === Kind.Text && holdsSecretKey(value);
  if (value.flags & ValueFlag.Secret || holdsSecret || (isScalar && echoesSecret(value))) {
    output.ascii('"[redacted]"');
  } else if (value.kind === Kind.List) {
    output.ascii("[");
    for (let item = value.firstItem; item !== value.end; item = item.end) {
      writeRedacted(output.separate(), item, isFromTool);
    }
    output.ascii("]");
  } else if (value.kind === Kind.Object) {
    output.ascii("{");
    for (let key = value.firstKey; key !== value.endKey; key = key.next) {
      writeQuoted(output.separate(), key.start, key.length);
      writeRedacted(output.ascii(":"), key.value, isFromTool);
    }
    output.ascii("}");
  } else writeJson(output, value, false);
}
