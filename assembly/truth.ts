import { Truth } from "./layout/value";

export function truthOf(holds: bool): Truth {
  return holds ? Truth.True : Truth.False;
}

export function negate(truth: Truth): Truth {
  return Truth.True - truth;
}

export function both(left: Truth, right: Truth): Truth {
  return min(left, right);
}

export function either(left: Truth, right: Truth): Truth {
  return max(left, right);
}
