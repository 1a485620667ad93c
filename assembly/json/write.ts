// Turns a value on the tape back into JSON text.

import { Buffer } from "../buffer";
import { writeCanonicalDecimal } from "../decimal";
import { Kind } from "../layout/value";
import { writeQuoted } from "./escape";
import { sortedKeys } from "./keys";
import { Key, Value } from "./value";

/** Canonical text has sorted keys and one spelling for each number. Otherwise both stay as they were written. */
export function writeJson(output: Buffer, value: Value, canonical: bool): void {
  const kind = value.kind;
  if (kind === Kind.Text) writeQuoted(output, value.decoded().start, value.length);
  else if (kind === Kind.Number && canonical) writeCanonicalDecimal(output, value.start, value.length);
  else if (kind === Kind.Number) output.bytes(value.start, value.length);
  else if (kind === Kind.List) writeList(output, value, canonical);
  else if (kind === Kind.Object) writeObject(output, value, canonical);
  else output.ascii(kind === Kind.True ? "true" : kind === Kind.False ? "false" : "null");
}

function writeList(output: Buffer, list: Value, canonical: bool): void {
  output.ascii("[");
  for (let item = list.firstItem; item !== list.end; item = item.end) writeJson(output.separate(), item, canonical);
  output.ascii("]");
}

function writeObject(output: Buffer, object: Value, canonical: bool): void {
  output.ascii("{");
  if (canonical) {
    const keys = sortedKeys(object);
    for (let index = 0; index < object.length; index++) writeMember(output, keys.at(index), true);
  } else for (let key = object.firstKey; key !== object.endKey; key = key.next) writeMember(output, key, false);
  output.ascii("}");
}

function writeMember(output: Buffer, key: Key, canonical: bool): void {
  writeQuoted(output.separate(), key.start, key.length);
  writeJson(output.ascii(":"), key.value, canonical);
}
