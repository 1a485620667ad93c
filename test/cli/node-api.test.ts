// Slips that a program makes in calling the package.

import { expect, test } from "vitest";
import { loadPolicy } from "../../compiler/index.js";
import { load } from "../../runtime/index.js";
import { openGuard } from "../../runtime/node/index.js";

const policy = await loadPolicy("policies/starter.yaml");

test.each([
  [{ veto: [{ name: "fraud", command: ["false"] }] }, "There is no option `veto`"],
  [{ clock: () => new Date() }, "`clock` must give a number"],
  [{ policy: "policy.yaml" }, "`loadPolicy`"],
])("openGuard refuses %o", async (options, message) => {
  await expect(openGuard({ policy, state: ":memory:", ...options })).rejects.toThrow(message);
});

test("a policy can be named by its URL", async () => {
  const { info } = await loadPolicy(new URL("../../policies/starter.yaml", import.meta.url));
  expect(info.hash).toBe(policy.info.hash);
});

test("load, given a path, names the function that takes one", async () => {
  await expect(load("policy.wasm")).rejects.toThrow("use `loadPolicy`");
});
