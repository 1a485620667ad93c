// The parts of the call that is being decided.

import { Value } from "./json/value";
import { ROOT_COUNT, Root } from "./layout/value";

const roots = memory.data(ROOT_COUNT * 4);

/** `ABSENT` for a part that the call does not have. */
export function root(which: Root): Value {
  return load<Value>(roots + (which << 2));
}

export function setRoot(which: Root, value: Value): void {
  store<Value>(roots + (which << 2), value);
}
