import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";

test("the demo shows each action from both hosts, and ends", () => {
  const output = execFileSync(process.execPath, ["scripts/demo.mjs"], { encoding: "utf8", timeout: 100_000 });
  expect(output).toMatch(/refund 40 +allow +allow/);
  expect(output).toMatch(/refund 900 +escalate +escalate/);
  expect(output).toMatch(/another card +block +block/);
});
