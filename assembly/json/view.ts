// Takes a document apart for a host whose own parser would round its numbers. JSON text never holds a raw line
// feed, so the pieces are lines: after the opening bracket, each item, or each key and then its value.

import { Buffer } from "../buffer";
import { JsonView } from "../layout/abi";
import { Kind } from "../layout/value";
import { writeQuoted } from "./escape";
import { Value } from "./value";
import { writeJson } from "./write";

/** Writes nothing if the value is not of the view's type. */
export function writeJsonView(output: Buffer, value: Value, view: JsonView): void {
  if (view === JsonView.Canonical) writeJson(output, value, true);
  else if (view === JsonView.Items && value.kind === Kind.List) {
    output.ascii("[");
    for (let item = value.firstItem; item !== value.end; item = item.end) writeJson(output.ascii("\n"), item, false);
  } else if (view === JsonView.Members && value.kind === Kind.Object) {
    output.ascii("{");
    for (let key = value.firstKey; key !== value.endKey; key = key.next) {
      writeQuoted(output.ascii("\n"), key.start, key.length);
      writeJson(output.ascii("\n"), key.value, false);
    }
  }
}
