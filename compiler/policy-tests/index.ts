import type { Policy } from "../../runtime/policy.js";
import { loadPolicy } from "../index.js";
import type { Span } from "../source.js";
import { compareOutcome } from "./expectation.js";
import type { CallTest, Outcome, Suite, TestFailure } from "./model.js";
import { readTestFile } from "./read.js";

export interface TestResult {
  name: string;
  span: Span;
  /** Without it, the test passed. */
  failure?: TestFailure;
}

export interface SuiteResult {
  policyName: string;
  /** The ids of the policy's rules. */
  rules: string[];
  /** The ids of the rules and limits that decided a call. */
  decidedBy: Set<string>;
  tests: TestResult[];
}

/** Runs each document of a test file. Rejects with a `PolicyError` if the file or one of its policies is faulty. */
export async function runTestFile(path: string): Promise<SuiteResult[]> {
  const loaded = new Map<Suite["policy"], Policy>();
  const results: SuiteResult[] = [];
  for (const suite of readTestFile(path)) {
    const policy = loaded.get(suite.policy) ?? (await loadPolicy(suite.policy));
    loaded.set(suite.policy, policy);
    results.push(await runSuite(suite, policy));
  }
  return results;
}

async function runSuite(suite: Suite, policy: Policy): Promise<SuiteResult> {
  const decidedBy = new Set<string>();
  const observe = ({ rule }: Outcome): void => {
    if (rule !== null) decidedBy.add(rule);
  };
  const tests: TestResult[] = [];
  for (const test of suite.tests) {
    tests.push({ name: test.name, span: test.span, failure: await runTest(test, policy, observe) });
  }
  return { policyName: suite.policyName, rules: policy.info.rules.map(({ id }) => id), decidedBy, tests };
}

async function runTest(test: CallTest, policy: Policy, observe: (outcome: Outcome) => void) {
  const decision = policy.evaluate(test.call);
  observe(decision);
  return compareOutcome(test.expect, decision, policy);
}
