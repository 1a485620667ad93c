// The two kinds of state folder, opened as users open them. `refund` gives a refusal's code, "ran" or "replayed".

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { load } from "../../dist/index.js";
import { openGuard } from "../../dist/node.js";
import { startGateway } from "../../scripts/demo/gateway.mjs";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const CONTEXT = { session: "chat-1" };
const CENTURY_DAYS = 36_500;
/** The case whose refund fails in a way that leaves its outcome unknown. */
export const LOST_CASE = "lost";

export function remitIn(cwd, ...args) {
  return execFileSync(process.execPath, [CLI, ...args], { cwd, encoding: "utf8" });
}

async function node(folder) {
  const refund = ({ case_id }) => (case_id === LOST_CASE ? Promise.reject(new Error("No answer.")) : { paid: true });
  const guard = await openGuard({
    policy: await load(readFileSync(join(folder, "policy.wasm"))),
    state: join(folder, "node"),
    tools: { refund },
    settings: { approvalMs: CENTURY_DAYS * 86_400_000 },
  });
  return {
    async refund(case_id, amount) {
      const call = { tool: "refund", args: { case_id, amount }, context: { agent: "bot", ...CONTEXT } };
      const { decision, replayed } = await guard.call(call);
      return decision.action !== "allow" ? decision.code : replayed ? "replayed" : "ran";
    },
    close: () => guard.close(),
  };
}

async function gateway(folder) {
  const upstream = createServer(async (request, response) => {
    const { case_id } = JSON.parse((await request.toArray()).join(""));
    response.writeHead(case_id === LOST_CASE ? 500 : 200).end('{"paid":true}');
  });
  await once(upstream.listen(0, "127.0.0.1"), "listening");
  const settings = [
    "--upstream",
    `http://127.0.0.1:${upstream.address().port}`,
    "--approvals-last",
    `${CENTURY_DAYS}d`,
  ];
  const { url, remit, stop } = await startGateway(folder, ["policy.wasm", "--state", "gateway", ...settings]);
  const token = remit("token", "--state", "gateway", "--sub", "bot", "--context", JSON.stringify(CONTEXT));
  return {
    async refund(case_id, amount) {
      const request = { method: "POST", headers: { authorization: `Bearer ${token}`, connection: "close" } };
      const response = await fetch(`${url}/v1/tools/refund`, { ...request, body: JSON.stringify({ case_id, amount }) });
      return (await response.json()).code ?? (response.headers.has("idempotent-replayed") ? "replayed" : "ran");
    },
    close: () => stop().then(() => upstream.close()),
  };
}

export const HOSTS = { node, gateway };
