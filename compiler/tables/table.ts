// Lays formulas out as decision tables, which assembly/layout/table.ts explains. A formula becomes one row for each
// of its alternatives. Cheap atoms go into the columns that all rows share, and the rest stay with their row as probes.

import { MAX_PATTERN_GROUPS, MAX_ROWS } from "../../assembly/layout/table.js";
import { fieldName } from "../field.js";
import type { Atom, Formula, PatternAtom, Subject, ValueAtom } from "./formula.js";

/** A rule or a selector, ready for a table. */
export interface Entry {
  order: number;
  outcome: number;
  formula: Formula;
}

export interface Table {
  rows: Row[];
  /** Cheapest first. */
  columns: Column[];
}

export interface Row {
  order: number;
  outcome: number;
  /** It has an `unknown` atom. */
  neverTrue: boolean;
  probes: Probe[];
}

export type Probe = Exclude<Atom, ValueAtom | PatternAtom | { kind: "unknown" }> | Alternatives;

export type Column =
  | { kind: "value" | "length"; subject: Subject; tests: { row: number; atom: ValueAtom }[] }
  | { kind: "patterns"; subject: Subject; tests: { row: number; atom: PatternAtom }[] };

type Alternatives = { kind: "alternatives"; of: Formula[] };
type Term = Atom | Alternatives;

/** Multiplying `any`s out makes rows grow exponentially. Past this many, an `any` becomes a table of its own. */
const MAX_ROWS_FROM_PRODUCTS = 16;

export function buildTables(entries: readonly Entry[]): Table[] {
  const rows = entries.flatMap((entry) => conjunctions(entry.formula).map((terms) => ({ entry, terms })));
  const tables: Table[] = [];
  for (let first = 0; first < rows.length; first += MAX_ROWS)
    tables.push(buildTable(rows.slice(first, first + MAX_ROWS)));
  return tables;
}

export function subjectName(subject: Subject): string {
  return typeof subject === "string" ? subject : fieldName(subject);
}

/** The formula as an `any` of `all`s. Three-valued logic distributes as two-valued logic does. */
function conjunctions(formula: Formula): Term[][] {
  if (!("of" in formula)) return [[formula]];
  if (formula.kind === "any") return formula.of.flatMap(conjunctions);
  let products: Term[][] = [[]];
  for (const part of formula.of) {
    let factors = conjunctions(part);
    if (factors.length > 1 && products.length * factors.length > MAX_ROWS_FROM_PRODUCTS) {
      factors = [[{ kind: "alternatives", of: part.kind === "any" ? part.of : [part] }]];
    }
    const [only] = factors;
    if (only && factors.length === 1) for (const product of products) product.push(...only);
    else products = products.flatMap((product) => factors.map((factor) => [...product, ...factor]));
  }
  return products;
}

function buildTable(sources: { entry: Entry; terms: Term[] }[]): Table {
  const columns: Column[] = [];
  const open = new Map<string, Column>();
  const addTest = (kind: Column["kind"], row: number, atom: ValueAtom | PatternAtom): void => {
    const key = `${kind} ${subjectName(atom.subject)}`;
    let column = open.get(key);
    if (!column || (kind === "patterns" && column.tests.length === MAX_PATTERN_GROUPS)) {
      column = { kind, subject: atom.subject, tests: [] } as Column;
      open.set(key, column);
      columns.push(column);
    }
    (column.tests as { row: number; atom: Atom }[]).push({ row, atom });
  };

  const rows = sources.map(({ entry, terms }, index): Row => {
    const row: Row = { order: entry.order, outcome: entry.outcome, neverTrue: false, probes: [] };
    for (const term of terms) {
      if (term.kind === "unknown") row.neverTrue = true;
      else if (term.kind === "patterns") addTest("patterns", index, term);
      else if ("ofLength" in term) addTest(term.ofLength ? "length" : "value", index, term);
      else row.probes.push(term);
    }
    return row;
  });
  return { rows, columns: columns.sort((left, right) => costOf(left) - costOf(right)) };
}

/** The tool's column goes first, so that `explain` can tell a rule for another tool by its cause. */
function costOf(column: Column): number {
  return column.subject === "tool" ? 0 : { value: 1, length: 2, patterns: 3 }[column.kind];
}
