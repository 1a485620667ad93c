import { rowPrinter } from "./table.mjs";

const ORDER = { customer_id: "ada", status: "delivered", payment_id: "card-1", paid: 3000, refunded: 0 };
const CONTEXT = { customer: "ada", verified: true, scope: ["issue_refund", "send_email"] };
const ACTION_COLORS = { allow: "green", escalate: "yellow", block: "red" };

const printRow = rowPrinter([24, 9, 9]);

const refund = (args, facts = { order: ORDER }) =>
  JSON.stringify({
    tool: "issue_refund",
    args: { case_id: "C-1", order_id: "A-1", payment_id: "card-1", amount: 40, ...args },
    context: CONTEXT,
    facts,
  });

const CALLS = {
  "refund 40": refund({}),
  "refund 900": refund({ amount: 900 }),
  "refund 2,500": refund({ amount: 2500 }),
  "refund to another card": refund({ payment_id: "card-9" }),
  "refund, order not found": refund({}, {}),
  'refund "900", as text': refund({ amount: "900" }),
  "refund with two amounts": refund({}).replace('"amount":40', '"amount":40,"amount":2500'),
  "drop the database": JSON.stringify({ tool: "drop_database", context: CONTEXT }),
};

/**
 * Prints each sample call's decisions side by side, and fails unless they are the same to the byte.
 * @param {import("remit-policy").Policy} policy
 * @param {import("./gateway.mjs").Gateway} gateway
 */
export async function showDecisions(policy, { url, remit }) {
  const headers = { authorization: `Bearer ${remit("token", "--role", "host", "--sub", "demo")}` };
  printRow(["The agent proposes", "Node", "workerd", "Why"], ["bold", "bold", "bold", "bold"]);
  for (const [name, call] of Object.entries(CALLS)) {
    const inNode = policy.evaluate(call);
    const answer = await (await fetch(`${url}/v1/decide`, { method: "POST", headers, body: call })).text();
    if (answer !== JSON.stringify(inNode)) throw new Error(`Node gave ${JSON.stringify(inNode)}, workerd ${answer}`);
    const actions = [inNode.action, JSON.parse(answer).action];
    printRow([name, ...actions, inNode.reason], ["reset", ...actions.map((action) => ACTION_COLORS[action]), "reset"]);
  }
  console.log(`\nAll ${Object.keys(CALLS).length} decisions are the same, byte for byte.`);
}
