import { expect, test } from "vitest";
import { operate } from "../../runtime/guard/operations/index.js";

test.each([
  ["calls.search", { limit: 0 }, "`limit` must be at least 1."],
  ["calls.search", { limit: 1001 }, "`limit` must be at most 1000."],
  ["calls.search", { limit: "ten" }, "`limit` must be a number."],
  ["calls.search", { limit: 1.5 }, "`limit` must be a whole number."],
  ["calls.search", { action: "deny" }, "`action` must be one of allow, escalate, block."],
  ["calls.search", { cursor: "2" }, "`cursor` must be the `next` of an earlier page."],
  ["calls.search", [], "The input must be an object."],
  ["stop", { tool: "" }, "`tool` cannot be empty."],
  ["stop", { reason: "x".repeat(4001) }, "`reason` must be at most 4000 characters long."],
  ["approvals.approve", { ID: "a" }, '`id` is required. The input cannot hold "ID".'],
])("faulty input to %s is refused in plain words (%#)", async (name, input, message) => {
  const actor = { name: "staff", roles: ["operator", "reviewer"] };
  await expect(operate(undefined, actor, name, input)).rejects.toMatchObject({ code: "invalid_input", message });
});
