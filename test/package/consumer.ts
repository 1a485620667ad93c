// A user's program. It is type-checked against the installed package, and then run.

import { readFile } from "node:fs/promises";
import { type Decision, load } from "remit-policy";
import { compile, loadPolicy, PolicyError } from "remit-policy/compiler";
import { openGuard } from "remit-policy/node";

const policy = await load(await readFile("policy.wasm"));
const decision: Decision = policy.evaluate({ tool: "get_order" });
// @ts-expect-error Were the types missing, this would be no error.
decision.verdict;

const fault: unknown = await compile({ name: "faulty.yaml", text: "rulez: []" }).catch((error) => error);

let refunds = 0;
const tools = { issue_refund: async () => ++refunds };
const guard = await openGuard({ policy: await loadPolicy("policy.yaml"), state: "guard-state", tools });
const refund = { tool: "issue_refund", args: { case_id: "C-1", amount: 5 }, context: { verified: true } };
await guard.call(refund);
const { replayed, decision: retried } = await guard.call(refund);
if (retried.approval) await guard.operate("approvals.approve", { id: retried.approval });
await guard.close();

console.log(
  JSON.stringify({ action: decision.action, isPolicyError: fault instanceof PolicyError, refunds, replayed }),
);
