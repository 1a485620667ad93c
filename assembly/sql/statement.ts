import { create } from "../arena";
import { Part } from "../part";

export const EVERY_KIND = -1;

@unmanaged
export class Statement extends Part {
  /** Sets of kinds: those that it is, and those that it may be. */
  certain: i32;
  possible: i32;
  /** The verbs that stand in it, or may. */
  verbs: i32;
}

export function createStatement(start: usize, length: i32, certain: i32, possible: i32): Statement {
  const statement = create<Statement>();
  statement.next = null;
  statement.start = start;
  statement.length = length;
  statement.certain = certain;
  statement.possible = possible;
  statement.verbs = 0;
  return statement;
}
