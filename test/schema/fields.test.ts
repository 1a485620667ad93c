import { expect, test } from "vitest";
import { policyFrom } from "../support/policy.js";

// In a rule for every tool, an absent argument is unknown if the tool declares it, and false if not.
test.each([
  [{ properties: { amount: {} } }, "args.amount", "cannot_tell"],
  [{ properties: { total: {} } }, "args.amount", "matched"],
  [{ anyOf: [{ properties: { total: {} } }, { properties: { amount: {} } }] }, "args.amount", "cannot_tell"],
  [{ $ref: "#/$defs/a", $defs: { a: { properties: { amount: {} } } } }, "args.amount", "cannot_tell"],
  [{ properties: { lines: { items: { properties: { amount: {} } } } } }, "args.lines[0].amount", "cannot_tell"],
  [{ properties: { lines: { items: { properties: { total: {} } } } } }, "args.lines[0].amount", "matched"],
])("under %j, a missing %s is %s", (args, field, code) => {
  const policy = policyFrom({
    tools: { t: { class: "observe", args } },
    rules: [
      { tool: "*", action: "block", when: { [field]: { gt: 5 } } },
      { tool: "t", action: "allow" },
    ],
  });
  expect(policy.evaluate({ tool: "t", args: {} }).code).toBe(code);
});
