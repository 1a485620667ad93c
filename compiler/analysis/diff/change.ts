import type { Decision } from "../../../runtime/decision.js";

export type Direction = "looser" | "stricter";

/** A call that the kernel treats differently under the two policies. */
export interface Change {
  direction: Direction;
  /** As JSON text. */
  call: string;
  before: Decision;
  after: Decision;
  /** What differs, where both decisions escalate. */
  note?: string;
}

/** Calls that may have changed, though none could be made. */
export interface Doubt {
  direction: Direction;
  /** A name or a pattern. */
  tool: string;
  rules: string[];
  cause: "out of reach" | "over budget";
}

/** A difference outside the rules. */
export interface SettingChange {
  /** `both` where it can go either way, and `neither` where it has no effect of its own on any call. */
  direction: Direction | "both" | "neither";
  /** Such as "limit `customer-day`". */
  subject: string;
  description: string;
}
