// Alternatives that refer to each other can take exponential time, so a check has a budget of steps that grows
// with the arguments. Once it is spent every node fails, and the arguments are refused whatever `not` made of that.

const BASE_STEPS = 1 << 21;
const STEPS_FOR_EACH_VALUE = 64;
const MOST_STEPS = 1 << 25;
/** Reading a number or text costs a step for this many bytes. */
export const BYTES_A_STEP_BITS = 3;

let stepsLeft: i64 = 0;

export function grantSteps(values: i32): void {
  stepsLeft = min(BASE_STEPS + values * STEPS_FOR_EACH_VALUE, MOST_STEPS);
}

/** Whether there was enough. */
export function spend(steps: i32): bool {
  stepsLeft -= steps;
  return stepsLeft >= 0;
}

export function spendAll(): bool {
  stepsLeft = -1;
  return false;
}
