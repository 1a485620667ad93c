// Which keys are listed, where several nodes describe one object (`allOf`, `anyOf` and the like). No one node can
// refuse a key, since another may list it. So each notes what it saw, the notes of a branch that fails are
// dropped, and at the end those that remain are settled. Closing objects thus only ever refuses more than
// JSON Schema does: it cannot turn a `not` or a `oneOf` around.

import { allocate } from "../arena";
import { Buffer } from "../buffer";
import { Value } from "../json/value";
import { SchemaDocument } from "../layout/schema";
import { VALUE_BYTES } from "../layout/value";
import { spend } from "./budget";
import { fail } from "./failure";

/** Kept in the low bits of a tape address. */
export const enum Note {
  /** Of a key: a node lists it. */
  Named,
  /** Of a key: it fits a pattern. Of an object: a node takes any key. */
  Covered,
  /** Of an object. */
  Closed,
}
const NOTE_MASK: usize = 3;
/** Makes the budget a bound on memory too. */
const STEPS_FOR_A_NOTE = 4;

let notes = changetype<Buffer>(0);
/** Keys that differ from a listed name only in case. These stand even if the branch fails. */
let twins = changetype<Buffer>(0);

export function isListing(): bool {
  return changetype<usize>(notes) !== 0;
}

export function startListing(): void {
  notes = Buffer.create();
  twins = Buffer.create();
}

export function stopListing(): void {
  notes = changetype<Buffer>(0);
}

export function note(place: usize, what: Note): void {
  append(notes, place | what);
}

export function noteTwin(key: usize): void {
  append(twins, key);
}

/** A point that `dropNotes` can return to. */
export function noteCount(): i32 {
  return notes.length;
}

export function dropNotes(count: i32): void {
  notes.length = count;
}

/** Whether every key in `value` that has to be listed is. */
export function settleListing(document: usize, value: Value): bool {
  if (!(notes.length | twins.length)) return true;
  const first = changetype<usize>(value);
  const count = (changetype<usize>(value.end) - first) / VALUE_BYTES;
  const marks = allocate(count);
  memory.fill(marks, 0, count);
  for (let offset = 0; offset < notes.length; offset += 4) {
    const entry = load<usize>(notes.start + offset);
    const at = marks + (entry - first) / VALUE_BYTES;
    store<u8>(at, i32(load<u8>(at)) | (1 << i32(entry & NOTE_MASK)));
  }
  for (let offset = 0; offset < twins.length; offset += 4) {
    const key = load<usize>(twins.start + offset);
    const isNamed = i32(load<u8>(marks + (key - first) / VALUE_BYTES)) & (1 << Note.Named);
    if (!isNamed) return fail(key, document, SchemaDocument.TwinReason);
  }
  for (let index: usize = 0; index < count; index++) {
    if (i32(load<u8>(marks + index)) !== 1 << Note.Closed) continue;
    const object = changetype<Value>(first + index * VALUE_BYTES);
    for (let key = object.firstKey; key !== object.endKey; key = key.next) {
      const place = changetype<usize>(key);
      if (!load<u8>(marks + (place - first) / VALUE_BYTES)) return fail(place, document, SchemaDocument.UnlistedReason);
    }
  }
  return true;
}

function append(buffer: Buffer, entry: usize): void {
  if (spend(STEPS_FOR_A_NOTE)) store<usize>(buffer.extend(4), entry);
}
