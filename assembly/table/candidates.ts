// The rows that can still matter once everything that does not depend on a part has been tested. A call that is
// split into many parts pays for its columns and expressions once.

import { create } from "../arena";
import { hasLink, List, word } from "../image";
import { RowRecord } from "../layout/table";
import { Truth } from "../layout/value";
import { certainRows } from "./column";
import { applyProbes, skipsPart } from "./probe";
import { applyColumns, firstRow, rowAt, truthOfRow } from "./table";

@unmanaged
export class Candidate {
  /** 0 after the last. */
  next: Candidate;
  table: usize;
  index: i32;
  truth: Truth;

  @inline get row(): usize {
    return rowAt(this.table, this.index);
  }

  @inline get order(): i32 {
    return word(this.row, RowRecord.Order);
  }

  @inline get outcome(): i32 {
    return word(this.row, RowRecord.Outcome);
  }

  /** With the tests on the part that is being judged. */
  @inline truthForPart(): Truth {
    const row = this.row;
    if (!hasLink(row, RowRecord.PartProbes)) return this.truth;
    return inline.always(skipsPart(row)) ? Truth.False : applyProbes(row, RowRecord.PartProbes, this.truth);
  }
}

/** The rows that are not false, in order. With `firstMatch`, those after one that is true for any part may be left out. */
export function findCandidates(tables: List, firstMatch: bool): Candidate {
  const head = inline.always(create<Candidate>());
  head.next = changetype<Candidate>(0);
  let limit = i32.MAX_VALUE;
  // Tables are sorted by their first rows, so nothing from a later table goes before this.
  let settled = head;
  for (let tableIndex = 0; tableIndex < tables.count; tableIndex++) {
    const table = tables.link<usize>(tableIndex);
    const firstOrder = word(rowAt(table, 0), RowRecord.Order);
    if (firstOrder >= limit) break;
    let previous = settled;
    for (let rows = inline.always(applyColumns(table, firstMatch)), certain = certainRows; rows; rows &= rows - 1) {
      const index = firstRow(rows);
      const row = rowAt(table, index);
      const order = word(row, RowRecord.Order);
      if (order >= limit) break;
      let truth = inline.always(truthOfRow(rows, certain, index));
      if (hasLink(row, RowRecord.Probes)) truth = applyProbes(row, RowRecord.Probes, truth);
      if (truth === Truth.False) continue;
      if (previous === settled) previous = settled = lastBefore(settled, firstOrder);
      previous = inline.always(lastBefore(previous, order));
      previous = inline.always(insertAfter(previous, table, index, truth));
      if (firstMatch && truth === Truth.True && !hasLink(row, RowRecord.PartProbes)) limit = order;
    }
  }
  return head.next;
}

function lastBefore(candidate: Candidate, order: i32): Candidate {
  for (let next = candidate.next; next && next.order <= order; next = next.next) candidate = next;
  return candidate;
}

function insertAfter(previous: Candidate, table: usize, index: i32, truth: Truth): Candidate {
  const candidate = inline.always(create<Candidate>());
  candidate.next = previous.next;
  candidate.table = table;
  candidate.index = index;
  candidate.truth = truth;
  previous.next = candidate;
  return candidate;
}
