// Work and memory are paid for in steps, before they are used. Once the steps run out every operation gives up
// at once, and the whole expression is unknown.

import { MAX_STEPS } from "../layout/expression";

let stepsLeft: i64 = 0;

export function renewBudget(): void {
  stepsLeft = MAX_STEPS;
}

/** False if the budget does not cover it. */
export function spend(steps: i64): bool {
  stepsLeft -= steps;
  return stepsLeft >= 0;
}

/** For work that goes through text sixteen bytes at a time. */
export function spendOnBytes(bytes: i32): bool {
  return spend(1 + (bytes >> 4));
}

/** For work that goes through text a byte at a time. */
export function spendOnCharacters(bytes: i32): bool {
  return spend(1 + (bytes >> 3));
}

export function isSpent(): bool {
  return stepsLeft < 0;
}
