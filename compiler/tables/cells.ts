// The cells of a value column: the classes of values that its atoms cannot tell apart. For the atoms `> 500` and
// `equals EUR` they are unknown, absent, false, true, a list or object, other text, < 500, = 500, > 500 and "EUR".
// This is the one place that says what `exists`, `equals` and the order tests mean.

import Big from "big.js";
import { ValueCell } from "../../assembly/layout/table.js";
import { Truth } from "../../assembly/layout/value.js";
import type { Decimal, Literal } from "../model.js";
import type { ValueAtom } from "./formula.js";

export class ValueCells {
  /** Distinct numbers, in rising order. Cut `i` has the cell `FirstNumber + 2i + 1`, with a gap on each side. */
  readonly cuts: Decimal[] = [];
  /** The cell of each text. */
  readonly texts = new Map<string, number>();
  readonly count: number;
  private readonly firstText: number;
  private readonly cutCells = new Map<Decimal, number>();

  constructor(atoms: readonly ValueAtom[]) {
    const literals = atoms.flatMap(literalsOf);
    const numbers = literals.flatMap((literal) => (literal.type === "number" ? [literal.value] : []));
    for (const number of [...new Set(numbers)].sort(compareDecimals)) {
      const previous = this.cuts.at(-1);
      if (previous === undefined || compareDecimals(previous, number) !== 0) this.cuts.push(number);
      this.cutCells.set(number, ValueCell.FirstNumber + this.cuts.length * 2 - 1);
    }
    this.firstText = ValueCell.FirstNumber + this.cuts.length * 2 + 1;
    for (const { type, value } of literals) {
      if (type === "text" && !this.texts.has(value)) this.texts.set(value, this.firstText + this.texts.size);
    }
    this.count = this.firstText + this.texts.size;
  }

  /** The `Truth` of one of the column's atoms, for each cell. */
  truths(atom: ValueAtom): Uint8Array {
    const truths = new Uint8Array(this.count).fill(Truth.Unknown);
    const [hit, miss] = atom.negated ? [Truth.False, Truth.True] : [Truth.True, Truth.False];
    if (atom.kind === "exists") truths.fill(hit, ValueCell.False);
    else if (atom.kind === "order") {
      const cut = this.cellOf({ type: "number", value: atom.bound });
      const holdsBelow = atom.operator === "lt" || atom.operator === "lte";
      const turn = atom.operator === "lt" || atom.operator === "gte" ? cut : cut + 1;
      truths
        .fill(holdsBelow ? hit : miss, ValueCell.FirstNumber, turn)
        .fill(holdsBelow ? miss : hit, turn, this.firstText);
    } else {
      // A value is of the wrong type for some literal of a mixed list, so there no miss is certain.
      const [type, ...otherTypes] = new Set(atom.values.map((value) => value.type));
      if (otherTypes.length === 0) {
        if (type === "boolean") truths.fill(miss, ValueCell.False, ValueCell.True + 1);
        else if (type === "number") truths.fill(miss, ValueCell.FirstNumber, this.firstText);
        else truths.fill(miss, ValueCell.OtherText, ValueCell.OtherText + 1).fill(miss, this.firstText);
      }
      for (const value of atom.values) truths[this.cellOf(value)] = hit;
    }
    truths[ValueCell.Absent] = atom.whenAbsent;
    return truths;
  }

  private cellOf(literal: Literal): number {
    if (literal.type === "boolean") return literal.value ? ValueCell.True : ValueCell.False;
    const cell = (literal.type === "text" ? this.texts : this.cutCells).get(literal.value);
    if (cell === undefined) throw new Error("The atom does not belong to this column.");
    return cell;
  }
}

/** -1, 0 or 1. Rounding keeps order, so digits are compared only where doubles tie. */
export function compareDecimals(left: Decimal, right: Decimal): number {
  return Number(left) === Number(right) ? Big(left).cmp(right) : Math.sign(Number(left) - Number(right));
}

function literalsOf(atom: ValueAtom): Literal[] {
  if (atom.kind === "order") return [{ type: "number", value: atom.bound }];
  return atom.kind === "equals" ? atom.values : [];
}
