// Policy tests, read and checked. JSON is kept as text, so that numbers keep every digit.

import type { Action } from "../../runtime/decision.js";
import type { CheckedPolicy } from "../model.js";
import type { Span } from "../source.js";

/** One document of a test file. */
export interface Suite {
  /** The path of a policy file, or an inline policy. */
  policy: string | CheckedPolicy;
  /** The path of a policy file, or where an inline policy stands. */
  policyName: string;
  tests: CallTest[];
}

export interface CallTest {
  kind: "call";
  name: string;
  span: Span;
  call: string;
  expect: Expectation;
}

/** What came of a call. The last three are known only in a step. */
export interface Outcome {
  action: Action;
  rule: string | null;
  code: string;
  reason: string;
  field?: string;
  ran?: boolean;
  replayed?: boolean;
  result?: string;
}

export interface Expectation {
  outcome: Partial<Outcome>;
  span: Span;
}

export interface TestFailure {
  span: Span;
  message: string;
  /** What came of the call. */
  outcome?: Outcome;
}
