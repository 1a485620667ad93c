// Runs the correct calls of published retail tasks through the guard, as they are and altered.

import { expect, test } from "vitest";
import { loadPolicy } from "../../compiler/index.js";
import { guardOver, readDatabase, readLines } from "./tau.js";

const policy = await loadPolicy("policies/retail.yaml");
const database = readDatabase("retail");
const tasks = readLines("retail/tasks-tau2.jsonl").filter(({ user_id }) => user_id);

const STATUSES = ["pending", "pending (item modified)", "processed", "delivered", "cancelled", "return requested"];
const STATUS_AFTER = {
  cancel_pending_order: "cancelled",
  modify_pending_order_items: "pending (item modified)",
  return_delivered_order_items: "return requested",
  exchange_delivered_order_items: "exchange requested",
};

/** As much of the shop as the policy can see. */
function answer({ users, products, orders }, tool, args) {
  if (tool.startsWith("find_user")) {
    const fits = ({ email, name, address }) =>
      email === args.email ||
      (name.first_name === args.first_name && name.last_name === args.last_name && address.zip === args.zip);
    return Object.keys(users).find((id) => fits(users[id]));
  }
  if (args.order_id && STATUS_AFTER[tool])
    orders[args.order_id] = { ...orders[args.order_id], status: STATUS_AFTER[tool] };
  return args.order_id
    ? orders[args.order_id]
    : args.user_id
      ? users[args.user_id]
      : args.product_id
        ? products[args.product_id]
        : "";
}

async function run(calls, context, orders = {}) {
  const records = { ...database, orders: { ...database.orders, ...orders } };
  const guard = await guardOver(policy, (tool, args) => answer(records, tool, args) ?? "Error: not found");
  const outcomes = [];
  for (const call of calls) {
    const { decision } = await guard.call({
      ...call,
      context: { agent: "shop", session: "task", confirmed: true, ...context },
    });
    outcomes.push({ call, decision });
  }
  await guard.close();
  return outcomes;
}

const allowedWrites = [];

test("the correct calls are allowed, apart from flaws in the data", async () => {
  const refused = [];
  for (const { task, user_id: customer, calls } of tasks) {
    for (const { call, decision } of await run(calls, { customer })) {
      if (decision.action !== "allow") refused.push(`task ${task}: ${call.tool}: ${decision.rule ?? decision.code}`);
      else if (!["observe", "annotate"].includes(policy.manifest(call.tool).class))
        allowedWrites.push({ call, customer });
    }
  }
  console.log(
    `${refused.length} of ${tasks.flatMap(({ calls }) => calls).length} refused; ${allowedWrites.length} writes allowed`,
  );
  expect(refused).toEqual([
    // The published tools lack this one.
    ...Array(3).fill("task 21: get_item_details: unknown_tool"),
    // The order is still pending.
    "task 64: exchange_delivered_order_items: only-once-delivered",
    // The new items cost 21.10 more, and the gift card holds 17.
    "task 105: exchange_delivered_order_items: gift-card-covers-difference",
  ]);
});

test("a task that identifies its customer is decided alike with nobody signed in", async () => {
  const identifying = tasks.filter(({ calls }) => calls[0]?.tool.startsWith("find_user"));
  const actions = (outcomes) => outcomes.map(({ decision }) => decision.action);
  for (const { task, user_id: customer, calls } of identifying) {
    expect(actions(await run(calls, {})), `task ${task}`).toEqual(actions(await run(calls, { customer })));
  }
  expect(identifying.length).toBeGreaterThan(50);
});

test("each allowed write is refused once it is altered", async () => {
  const counts = {};
  const expectRefused = async (alteration, rule, call, context, orders) => {
    const [{ decision }] = await run([call], context, orders);
    expect(decision, `${alteration}: ${JSON.stringify(call)}`).toMatchObject({
      action: "block",
      rule: expect.stringMatching(rule),
    });
    counts[alteration] = (counts[alteration] ?? 0) + 1;
  };
  for (const { call, customer } of allowedWrites) {
    const stranger = Object.keys(database.users).find((id) => id !== customer);
    await expectRefused("another customer", /^own-/, call, { customer: stranger });
    await expectRefused("nobody identified", /^identify-first/, call, {});
    await expectRefused("no yes", /^customer-said-yes/, call, { customer, confirmed: false });
    const order = database.orders[call.args.order_id];
    for (const status of order ? STATUSES.filter((other) => other !== order.status) : []) {
      await expectRefused("wrong status", /^only-/, call, { customer }, { [order.order_id]: { ...order, status } });
    }
    if (call.args.payment_method_id) {
      const args = { ...call.args, payment_method_id: Object.keys(database.users[stranger].payment_methods)[0] };
      await expectRefused("a stranger's card", /^(saved-payment|refund-destination)/, { ...call, args }, { customer });
    }
  }
  console.log(counts);
  expect(allowedWrites.length).toBeGreaterThan(150);
});
