import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { rowPrinter } from "./table.mjs";

const CONTEXT = { customer: "ada", verified: true, scope: ["issue_refund"] };
const LOOP_TURNS = 6;

const printRow = rowPrinter([32, 9]);

/**
 * Sends refunds through the gateway to the shop, and then checks the gateway's record of them.
 * @param {import("./gateway.mjs").Gateway} gateway
 * @param {import("./shop.mjs").Shop} shop
 * @param {string} folder
 */
export async function showRefunds({ url, remit }, shop, folder) {
  const authorization = `Bearer ${remit("token", "--role", "host", "--sub", "demo", "--context", JSON.stringify(CONTEXT))}`;
  // Each case is a task of its own, and so a session of its own.
  async function refund(label, caseId, amount) {
    const response = await fetch(`${url}/v1/tools/issue_refund`, {
      method: "POST",
      headers: { authorization, "remit-context": JSON.stringify({ session: caseId }) },
      body: JSON.stringify({ case_id: caseId, order_id: "A-1", payment_id: "card-1", amount }),
    });
    const answer = await response.json();
    if (!response.ok) printRow([label, "refused", `${response.status}: ${answer.reason}`], ["reset", "red", "reset"]);
    else {
      const outcome = response.headers.has("idempotent-replayed") ? "replayed" : "paid";
      printRow([label, outcome, answer.refund_id], ["reset", "green", "reset"]);
    }
  }

  console.log("\nNow the gateway stands before a refund API that pays whatever it is asked to.\n");
  printRow(["The agent calls", "Outcome", "Answer"], ["bold", "bold", "bold"]);
  await refund("refund 40", "C-1", 40);
  await refund("the same again, as a retry", "C-1", 40);
  await refund("refund 2,500", "C-2", 2500);
  for (let turn = 1; turn <= LOOP_TURNS; turn++) await refund(`refund 450 in a loop, turn ${turn}`, `L-${turn}`, 450);

  const total = shop.refunds.reduce((sum, amount) => sum + amount, 0);
  console.log(`\nThe API was asked for ${shop.refunds.length} refunds, of ${total.toLocaleString("en")} in all.`);
  writeFileSync(join(folder, "trace.jsonl"), remit("audit", "export"));
  console.log(`Every attempt is in a signed trace. ${remit("audit", "verify", "trace.jsonl")}`);
}
