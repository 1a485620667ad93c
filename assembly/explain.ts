// Writes what every row made of a call, for each part: [{"part":…,"decision":…,"rows":[[rule,truth,field],…]},…]

import { Buffer } from "./buffer";
import { packVerdict } from "./decision";
import { List, link, Text, word } from "./image";
import { writeQuoted } from "./json/escape";
import { NO_RULE } from "./layout/abi";
import { FieldRecord, PlanRecord } from "./layout/policy";
import { RowRecord } from "./layout/table";
import { Truth } from "./layout/value";
import { writeDecision } from "./message";
import { nextPart, splits } from "./split";
import { causeOf } from "./table/cause";
import { certainRows } from "./table/column";
import { applyProbes } from "./table/probe";
import { applyColumns, everyRow, firstRow, rowAt, truthOfRow } from "./table/table";
import { forgetVerdict, ruleOf, walkLayers } from "./walk";

/** Every row is tested again for each part, so only this many parts are explained. */
const MAX_WALKS = 200;

export function writeWalks(output: Buffer, plan: usize): void {
  const layers = link<List>(plan, PlanRecord.Layers);
  let walks = 0;
  output.ascii("[");
  do {
    output.separate().ascii("{");
    if (splits) writePart(output);
    forgetVerdict();
    walkLayers(null);
    writeDecision(output.ascii('"decision":'), packVerdict());
    output.ascii(',"rows":[');
    for (let layer = 0; layer < layers.count; layer++) {
      const tables = layers.link<List>(layer);
      for (let index = 0; index < tables.count; index++) writeRows(output, tables.link<usize>(index));
    }
    output.ascii("]}");
  } while (nextPart() && ++walks < MAX_WALKS);
  output.ascii("]");
}

function writePart(output: Buffer): void {
  const text = Buffer.create();
  for (let split = splits; split; split = split.next) {
    text.bytes(split.part.start, split.part.length);
    if (split.next) text.ascii(" + ");
  }
  writeQuoted(output.ascii('"part":'), text.start, text.length);
  output.ascii(",");
}

function writeRows(output: Buffer, table: usize): void {
  const possible = applyColumns(table, false);
  const certain = certainRows;
  for (let rows = everyRow(table); rows; rows &= rows - 1) {
    const index = firstRow(rows);
    const row = rowAt(table, index);
    const rule = ruleOf(word(row, RowRecord.Outcome));
    if (rule === NO_RULE) continue;
    const whole = applyProbes(row, RowRecord.Probes, truthOfRow(possible, certain, index));
    const truth = applyProbes(row, RowRecord.PartProbes, whole);
    output.separate().ascii("[").integer(rule).separate().integer(truth);
    const cause: usize = truth === Truth.True ? 0 : causeOf(table, index, truth);
    if (cause) {
      const name = link<Text>(cause, FieldRecord.Name);
      writeQuoted(output.separate(), name.start, name.length);
    }
    output.ascii("]");
  }
}
