// A view of a `TableRecord`, and of the cell that its columns leave.

import { List, link, word } from "../image";
import { ROW_WORDS, TableRecord } from "../layout/table";
import { Truth } from "../layout/value";
import { applyColumn } from "./column";

const POSSIBLE_BITS: u64 = 0x5555555555555555;

export function startingRows(table: usize): v128 {
  return v128.load(link<usize>(table, TableRecord.Start));
}

/** What the columns make of each row. With `firstMatch`, rows after one that is certainly true may come out false. */
export function applyColumns(table: usize, firstMatch: bool): v128 {
  const columns = link<List>(table, TableRecord.Columns);
  const cellBytes = word(table, TableRecord.CellBytes);
  let rows = startingRows(table);
  for (let index = 0, count = columns.count; index < count && v128.any_true(rows); index++) {
    const column = columns.link<usize>(index);
    rows = inline.always(applyColumn(column, cellBytes, rows, firstMatch));
  }
  return rows;
}

/** The `RowRecord` at an index. */
export function rowAt(table: usize, index: i32): usize {
  return table + ((TableRecord.FirstRow + index * ROW_WORDS) << 2);
}

/** The first row from `index` on that is not false, or -1. */
export function nextLiveRow(rows: v128, index: i32): i32 {
  const wanted = POSSIBLE_BITS << (u64(index) << 1);
  const low = i64x2.extract_lane(rows, 0) & wanted;
  if (index < 32 && low) return i32(ctz(low) >> 1);
  const high = i64x2.extract_lane(rows, 1) & (index < 32 ? POSSIBLE_BITS : wanted);
  return index < 64 && high ? 32 + i32(ctz(high) >> 1) : -1;
}

export function truthOfRow(rows: v128, index: i32): Truth {
  const half = index < 32 ? i64x2.extract_lane(rows, 0) : i64x2.extract_lane(rows, 1);
  return popcnt(i32(half >> (i64(index) << 1)) & 3);
}
