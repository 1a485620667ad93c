// Finds the field behind a row's answer, by running its tests one at a time. Only messages need this.

import { hasLink, List, link } from "../image";
import { ColumnRecord, ProbeRecord, RowRecord } from "../layout/table";
import { Truth } from "../layout/value";
import { applyColumnRange, certainRows } from "./column";
import { runProbe } from "./probe";
import { columnsOf, rowAt, truthOfRow } from "./table";

/** The `FieldRecord` of the row's first test that gives `truth`, or 0 if no test on a field does. */
export function causeOf(table: usize, index: i32, truth: Truth): usize {
  const columns = columnsOf(table);
  for (let column = 0; column < columns.count; column++) {
    const possible = applyColumnRange(table, column, column + 1, u64.MAX_VALUE, false);
    if (truthOfRow(possible, certainRows, index) !== truth) continue;
    return link<usize>(columns.link<usize>(column), ColumnRecord.Field);
  }
  const row = rowAt(table, index);
  return probeCause(row, RowRecord.Probes, truth) || probeCause(row, RowRecord.PartProbes, truth);
}

function probeCause(row: usize, list: RowRecord, truth: Truth): usize {
  if (!hasLink(row, list)) return 0;
  const probes = link<List>(row, list);
  for (let index = 0; index < probes.count; index++) {
    const probe = probes.link<usize>(index);
    if (hasLink(probe, ProbeRecord.Field) && runProbe(probe) === truth) return link<usize>(probe, ProbeRecord.Field);
  }
  return 0;
}
