// The parts of the call that is being decided.

import { ABSENT, Value } from "./json/value";
import { ROOT_COUNT, Root } from "./layout/value";

const roots = memory.data(ROOT_COUNT * 4);

/** `ABSENT` for a part that the call does not have. */
export function root(which: Root): Value {
  return load<Value>(roots + (which << 2));
}

export function forgetRoots(): void {
  const absent = i32x4.splat(changetype<i32>(ABSENT));
  v128.store(roots, absent);
  v128.store(roots + ROOT_COUNT * 4 - 16, absent);
}

export function setRoot(which: Root, value: Value): void {
  store<Value>(roots + (which << 2), value);
}
