// Recorded calls of a real agent get the same bytes from every host.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { compile, loadPolicy } from "../../compiler/index.js";
import { load } from "../../runtime/index.js";
import { startGateway } from "../support/gateway.js";

const read = (name) => readFileSync(join(process.env.REMIT_DATA, "tau/airline", name), "utf8");

const RULES = [
  { id: "reads", class: "observe", action: "allow" },
  { id: "certificates", tool: "send_certificate", when: { "args.amount": { gt: 100 } }, action: "block" },
  {
    id: "business",
    tool: "*",
    when: { "args.cabin": "business" },
    action: "escalate",
    reason: "Cabin: ${args.cabin}.",
  },
  { id: "party", tool: "book_reservation", if: "size(args.passengers) > 2", action: "escalate" },
  {
    id: "cards",
    tool: "update_*",
    when: { "args.payment_id": { matches: "^(credit|gift)_card_\\d+$" } },
    action: "allow",
  },
  { id: "bookings", tool: ["book_reservation", "cancel_reservation"], action: "allow" },
];

test("the airline's recorded calls get identical decisions from the module, the kernel and workerd", async () => {
  const tools = JSON.parse(read("tools.json")).map(({ name, inputSchema: args }) => [
    name,
    /^(book|cancel|send|update)_/.test(name)
      ? { class: "adjust", idempotency: "repeat", args }
      : { class: "observe", args },
  ]);
  const source = { name: "airline.yaml", text: JSON.stringify({ tools: Object.fromEntries(tools), rules: RULES }) };
  const runs = read("runs.jsonl").trim().split("\n");
  const calls = runs.flatMap((run) => JSON.parse(run).calls).map(({ tool, args }) => JSON.stringify({ tool, args }));
  expect(calls).toHaveLength(572);

  const standalone = await load((await compile(source)).wasm);
  const kernel = await loadPolicy(source);
  const gateway = await startGateway(kernel);
  onTestFinished(() => gateway.stop());
  const as = await gateway.token();

  const actions = new Set();
  for (const call of calls) {
    const decision = standalone.evaluate(call);
    actions.add(decision.action);
    expect(JSON.stringify(kernel.evaluate(call))).toBe(JSON.stringify(decision));
    expect((await gateway.post("/v1/decide", call, { as })).text).toBe(JSON.stringify(decision));
  }
  expect(actions).toEqual(new Set(["allow", "block", "escalate"]));
});
