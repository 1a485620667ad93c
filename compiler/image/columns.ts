import { ColumnKind, ColumnRecord, CutRecord, PatternCell } from "../../assembly/layout/table.js";
import { Truth } from "../../assembly/layout/value.js";
import type { Decimal, TextPattern } from "../model.js";
import { compareDecimals, ValueCells } from "../tables/cells.js";
import type { Column } from "../tables/table.js";
import { encodeMatcher } from "./matcher.js";
import { encodeTextSet } from "./text-set.js";
import type { ImageWriter, Ref, Word } from "./writer.js";

/** Cells in the kernel's form. Each starts out true for every row. */
export class PackedCells {
  readonly bytes: Uint8Array;

  constructor(
    count: number,
    private readonly cellBytes: number,
  ) {
    this.bytes = new Uint8Array(count * cellBytes).fill(0xff);
  }

  and(cell: number, row: number, truth: Truth): void {
    const cleared = truth === Truth.True ? 0b00 : truth === Truth.Unknown ? 0b10 : 0b11;
    (this.bytes[cell * this.cellBytes + (row >> 2)] as number) &= ~(cleared << ((row & 3) * 2));
  }
}

export function encodeColumn(image: ImageWriter, column: Column, field: Ref, cellBytes: number): Ref {
  const words =
    column.kind === "patterns" ? patternWords(image, column, cellBytes) : valueWords(image, column, cellBytes);
  return image.record({ ...words, [ColumnRecord.Field]: field });
}

function valueWords(
  image: ImageWriter,
  column: Exclude<Column, { kind: "patterns" }>,
  cellBytes: number,
): Record<number, Word> {
  const cells = new ValueCells(column.tests.map(({ atom }) => atom));
  const packed = new PackedCells(cells.count, cellBytes);
  for (const { row, atom } of column.tests) {
    for (const [cell, truth] of cells.truths(atom).entries()) packed.and(cell, row, truth);
  }
  return {
    [ColumnRecord.Kind]: column.kind === "value" ? ColumnKind.Value : ColumnKind.Length,
    [ColumnRecord.Texts]: cells.texts.size > 0 ? encodeTextSet(image, cells.texts) : undefined,
    [ColumnRecord.Cuts]: image.list(cells.cuts.flatMap((cut) => cutWords(image, cut))),
    [ColumnRecord.Cells]: image.bytes(packed.bytes),
  };
}

function cutWords(image: ImageWriter, cut: Decimal): Word[] {
  const double = Number(cut);
  const [low, high] = new Int32Array(Float64Array.of(double).buffer);
  return Object.assign([], {
    [CutRecord.DoubleLow]: low,
    [CutRecord.DoubleHigh]: high,
    [CutRecord.Tie]: Number.isFinite(double) ? compareDecimals(String(double), cut) : 0,
    [CutRecord.Text]: image.text(cut),
  });
}

function patternWords(
  image: ImageWriter,
  column: Extract<Column, { kind: "patterns" }>,
  cellBytes: number,
): Record<number, Word> {
  // In sorted order, tables with the same patterns share one automaton.
  const keys = column.tests.map(({ atom }) => JSON.stringify(atom.patterns));
  const groups = [...new Set(keys)].sort();
  const packed = new PackedCells(PatternCell.FirstGroup + groups.length * 2, cellBytes);
  for (const [index, { row, atom }] of column.tests.entries()) {
    const miss = PatternCell.FirstGroup + groups.indexOf(keys[index] as string) * 2;
    packed.and(PatternCell.Unknown, row, Truth.Unknown);
    packed.and(PatternCell.Absent, row, atom.whenAbsent);
    packed.and(atom.negated ? miss + 1 : miss, row, Truth.False);
  }
  const tested = new Set(column.tests.map(({ row }) => row));
  for (let row = 0; row < cellBytes * 4; row++) if (!tested.has(row)) packed.and(PatternCell.Rows, row, Truth.False);
  return {
    [ColumnRecord.Kind]: ColumnKind.Patterns,
    [ColumnRecord.Texts]: encodeMatcher(
      image,
      groups.map((key): TextPattern[] => JSON.parse(key)),
    ),
    [ColumnRecord.Cuts]: groups.length,
    [ColumnRecord.Cells]: image.bytes(packed.bytes),
  };
}
