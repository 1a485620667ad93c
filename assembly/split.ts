// Splits the fields that hold shell lines or SQL, and steps through their parts like an odometer.

import { allocate } from "./arena";
import { Slot, slotAt, valueOfField } from "./field";
import { hasLink, List, link, word } from "./image";
import { Value } from "./json/value";
import { MAX_PARTS, PlanRecord, SplitKind, SplitRecord } from "./layout/policy";
import { Kind } from "./layout/value";
import { Part } from "./part";
import { splitShell } from "./shell/index";
import { splitSql } from "./sql/index";

/** A field of this call that was split. */
@unmanaged
export class Split {
  /** 0 after the last. */
  next: Split;
  first: Part;
  slot: Slot;

  @inline get part(): Part {
    return changetype<Part>(this.slot.content);
  }
}

export let splits: Split = changetype<Split>(0);

/** Splits the call by one of the plan's two lists, and goes to its first part. False if it has too many. */
export function splitCall(plan: usize, list: PlanRecord): bool {
  splits = changetype<Split>(0);
  if (!hasLink(plan, list)) return true;
  const records = link<List>(plan, list);
  let combinations: i64 = 1;
  for (let index = 0; index < records.count; index++) {
    const record = records.link<usize>(index);
    const value = valueOfField(link<usize>(record, SplitRecord.Field));
    const slot = slotAt(word(record, SplitRecord.Slot));
    slot.content = 0;
    if (value.kind !== Kind.Text) continue;
    const split = changetype<Split>(allocate(offsetof<Split>()));
    split.next = splits;
    split.first = splitText(record, value.decoded());
    split.slot = slot;
    split.slot.content = changetype<usize>(split.first);
    splits = split;
    combinations *= countParts(split.first);
    if (combinations > MAX_PARTS) return false;
  }
  return true;
}

/** Goes to the next part. After the last it goes back to the first, and returns false. */
export function nextPart(): bool {
  for (let split = splits; split; split = split.next) {
    const next = split.part.next;
    split.slot.content = changetype<usize>(next ? next : split.first);
    if (next) return true;
  }
  return false;
}

function splitText(record: usize, text: Value): Part {
  const words = link<usize>(record, SplitRecord.Words);
  return word(record, SplitRecord.Kind) === SplitKind.Sql ? splitSql(words, text) : splitShell(words, text);
}

function countParts(part: Part | null): i32 {
  let count = 0;
  while (part) {
    count++;
    part = part.next;
  }
  return count;
}
