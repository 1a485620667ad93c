// A view of a `TableRecord`. A set of its rows is a 64-bit word, with the first row in the lowest bit.

import { List, link } from "../image";
import { ROW_WORDS, TableRecord } from "../layout/table";
import { Truth } from "../layout/value";
import { applyColumnRange } from "./column";

export function everyRow(table: usize): u64 {
  return load<u64>(table, TableRecord.PossibleLow << 2);
}

export function columnsOf(table: usize): List {
  return link<List>(table, TableRecord.Columns);
}

/**
 * The rows that no column finds false. Those that are true are left in `certainRows`, until the next table is used.
 * With `firstMatch`, rows after one that is true whatever its probes say may come out false.
 */
export function applyColumns(table: usize, firstMatch: bool): u64 {
  return applyColumnRange(table, 0, columnsOf(table).count, load<u64>(table, TableRecord.CertainLow << 2), firstMatch);
}

/** The `RowRecord` at an index. */
export function rowAt(table: usize, index: i32): usize {
  return table + ((TableRecord.FirstRow + index * ROW_WORDS) << 2);
}

export function firstRow(rows: u64): i32 {
  return i32(ctz(rows));
}

export function truthOfRow(possible: u64, certain: u64, index: i32): Truth {
  return i32((possible >> index) & 1) + i32((certain >> index) & 1);
}
