// Finds the field behind a row's answer, by running its tests one at a time. Only messages need this.

import { hasLink, List, link, word } from "../image";
import { ColumnRecord, ProbeRecord, RowRecord, TableRecord } from "../layout/table";
import { Truth } from "../layout/value";
import { applyColumn } from "./column";
import { runProbe } from "./probe";
import { rowAt, truthOfRow } from "./table";

/** The `FieldRecord` of the row's first test that gives `truth`, or 0 if no test on a field does. */
export function causeOf(table: usize, index: i32, truth: Truth): usize {
  const columns = link<List>(table, TableRecord.Columns);
  for (let columnIndex = 0; columnIndex < columns.count; columnIndex++) {
    const column = columns.link<usize>(columnIndex);
    const rows = applyColumn(column, word(table, TableRecord.CellBytes), i8x16.splat(-1), false);
    if (truthOfRow(rows, index) === truth) return link<usize>(column, ColumnRecord.Field);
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
