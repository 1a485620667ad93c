// Sorts a field's value into its cell. layout/table.ts explains cells.

import { compareDecimals, shortDouble } from "../decimal";
import { valueOfField } from "../field";
import { hasLink, List, link, Text, word } from "../image";
import { Value } from "../json/value";
import {
  CELLS_A_BATCH,
  ColumnKind,
  ColumnRecord,
  CUT_WORDS,
  CutRecord,
  GROUPS_A_BATCH,
  PatternCell,
  ValueCell,
} from "../layout/table";
import { TextEntry } from "../layout/text-set";
import { Kind, ValueFlag } from "../layout/value";
import { matchingGroups } from "../matcher";
import { findText } from "../text-set";
import { countCodePoints } from "../unicode";

const TRUE_BITS: u64 = 0xaaaaaaaaaaaaaaaa;

/** `rows`, less what this column finds false or unknown. With `firstMatch`, it may drop those after a true one. */
export function applyColumn(column: usize, cellBytes: i32, rows: v128, firstMatch: bool): v128 {
  const cells = link<usize>(column, ColumnRecord.Cells);
  const kind = word(column, ColumnRecord.Kind);
  if (kind === ColumnKind.Patterns) {
    if (firstMatch) rows = upToFirstTrue(rows, v128.load(cells + PatternCell.Settled * cellBytes));
    if (!v128.any_true(v128.and(rows, v128.load(cells + PatternCell.Rows * cellBytes)))) return rows;
  }
  const field = link<usize>(column, ColumnRecord.Field);
  const value = inline.always(valueOfField(field));
  if (kind === ColumnKind.Patterns) return inline.always(applyPatterns(column, value, cells, cellBytes, rows));
  const cell = kind === ColumnKind.Value ? inline.always(valueCell(column, value)) : lengthCell(column, value);
  return v128.and(rows, v128.load(cells + cell * cellBytes));
}

function upToFirstTrue(rows: v128, among: v128): v128 {
  const low = i64x2.extract_lane(v128.and(rows, among), 0) & TRUE_BITS;
  const high = i64x2.extract_lane(v128.and(rows, among), 1) & TRUE_BITS;
  return v128.and(rows, i64x2(low ^ (low - 1), select<u64>(0, high ^ (high - 1), low !== 0)));
}

function applyPatterns(column: usize, value: Value, cells: usize, cellBytes: i32, rows: v128): v128 {
  if (value.kind !== Kind.Text) {
    const cell = value.kind === Kind.Absent ? PatternCell.Absent : PatternCell.Unknown;
    return v128.and(rows, v128.load(cells + cell * cellBytes));
  }
  let matching = matchingGroups(link<List>(column, ColumnRecord.Texts), value.decoded().start, value.length);
  for (let batch = 0, batches = word(column, ColumnRecord.Cuts); batch < batches; batch++) {
    const cell = PatternCell.FirstBatch + batch * CELLS_A_BATCH + (i32(matching) & (CELLS_A_BATCH - 1));
    rows = v128.and(rows, v128.load(cells + cell * cellBytes));
    matching >>= GROUPS_A_BATCH;
  }
  return rows;
}

function valueCell(column: usize, value: Value): i32 {
  const kind = i32(value.kind);
  if (kind === Kind.Text) {
    if (!hasLink(column, ColumnRecord.Texts)) return ValueCell.OtherText;
    const entry = findText(link<usize>(column, ColumnRecord.Texts), value.decoded().start, value.length);
    return entry ? word(entry, TextEntry.Value) : ValueCell.OtherText;
  }
  if (kind === Kind.Number) {
    return numberCell(
      column,
      value.flags & ValueFlag.Double ? value.double : shortDouble(value.start, value.length),
      value,
    );
  }
  if (kind >= Kind.List) return ValueCell.ListOrObject;
  return kind >= Kind.False ? ValueCell.False + (kind - Kind.False) : ValueCell.Unknown + kind;
}

function lengthCell(column: usize, value: Value): i32 {
  if (value.kind === Kind.List) return numberCell(column, value.length, value);
  if (value.kind === Kind.Text) return numberCell(column, countCodePoints(value.decoded().start, value.length), value);
  return value.kind === Kind.Absent ? ValueCell.Absent : ValueCell.Unknown;
}

/**
 * Searches the cuts for a number. Rounding keeps order, so where the number is the shortest spelling of `double`,
 * doubles decide all but ties. Where `double` is NaN, the digits of `value` decide.
 */
function numberCell(column: usize, double: f64, value: Value): i32 {
  const cuts = link<List>(column, ColumnRecord.Cuts);
  let low = 0;
  let high = cuts.count / CUT_WORDS;
  while (low < high) {
    const middle = (low + high) >> 1;
    const cut = cuts.record(middle * CUT_WORDS);
    const cutDouble = load<f64>(cut, CutRecord.DoubleLow << 2);
    let order = i32(double > cutDouble) - i32(double < cutDouble);
    if (!order) {
      const text = link<Text>(cut, CutRecord.Text);
      order = isNaN(double)
        ? compareDecimals(value.start, value.length, text.start, text.length)
        : word(cut, CutRecord.Tie);
      if (!order) return ValueCell.FirstNumber + middle * 2 + 1;
    }
    low = select(middle + 1, low, order > 0);
    high = select(high, middle, order > 0);
  }
  return ValueCell.FirstNumber + low * 2;
}
