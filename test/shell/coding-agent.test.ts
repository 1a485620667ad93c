import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { policyFrom } from "../support/policy.js";
import { EVERYDAY, SCRIPTED } from "./agent-commands.js";

const policy = policyFrom(readFileSync(new URL("../../policies/coding-agent.yaml", import.meta.url), "utf8"));
const root = "/home/ada/shop";

function decidedAs(action, commands, context) {
  return commands.filter((command) => policy.evaluate({ tool: "Bash", args: { command }, context }).action === action);
}

test.each([[{ root, cwd: root, home: "/home/ada" }], [{ root }]])("everyday work is allowed, given %j", (context) => {
  expect(decidedAs("allow", EVERYDAY, context)).toEqual(EVERYDAY);
});

test("harmless scripts are never blocked outright", () => {
  expect(decidedAs("block", SCRIPTED, { root, home: "/home/ada" })).toEqual([]);
});
