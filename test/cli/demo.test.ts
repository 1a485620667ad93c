import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";

test("the demo shows each action from both hosts, guards a refund API, and ends", () => {
  const output = execFileSync(process.execPath, ["scripts/demo.mjs"], { encoding: "utf8", timeout: 100_000 });
  expect(output).toMatch(/refund 40 +allow +allow/);
  expect(output).toMatch(/refund 900 +escalate +escalate/);
  expect(output).toMatch(/another card +block +block/);
  expect(output).toMatch(/refund 40 +paid +R-1\n.*retry +replayed +R-1\nrefund 2,500 +refused +403/);
  expect(output).toMatch(/turn 4 +paid .*\n.*turn 5 +refused +429/);
  expect(output).toMatch(/5 refunds, of 1,840 in all.\n.*Verified/);
});
