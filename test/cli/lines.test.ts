import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_CALL_BYTES } from "../../assembly/layout/value.js";
import { policyFrom } from "../support/policy.js";

const policy = policyFrom(`
rules:
  - { id: large, tool: pay, action: block, when: { args.amount: { gt: 5 } }, reason: "\${args.amount} is too much" }
  - { id: noted, tool: pay, action: escalate, when: { args.note: { contains: "é\\n" } } }
  - { tool: pay, action: allow }`);

const oneByOne = (lines) => lines.filter((line) => /[^ \t\r]/.test(line)).map((line) => policy.evaluate(line));

test("decides lines together as it does one by one", () => {
  const note = fc.oneof(fc.string(), fc.constantFrom("é\n", "x".repeat(30_000), "x".repeat(70_000)));
  const call = fc.record({ amount: fc.nat(9), note }).map((args) => JSON.stringify({ tool: "pay", args }));
  const cutShort = fc.tuple(call, fc.nat(50)).map(([text, length]) => text.slice(0, length));
  const line = fc.oneof(call, cutShort, fc.constantFrom("", " \t\r", "}", '"'));
  const property = fc.property(fc.array(line, { maxLength: 12 }), (lines) => {
    expect(policy.evaluateLines(Buffer.from(lines.join("\n")))).toEqual(oneByOne(lines));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("refuses a line that is too long, and goes on", () => {
  const text = `${"x".repeat(MAX_CALL_BYTES + 1)}\n{"tool":"pay","args":{"amount":1}}`;
  expect(policy.evaluateLines(Buffer.from(text)).map(({ code }) => code)).toEqual(["too_large", "matched"]);
});
