import { expect, test } from "vitest";
import { fate, held, reply, shop } from "./world.js";

const properties = { case: { type: "string" }, amount: { type: "number" } };
const POLICY = shop({
  tools: {
    export_all: { class: "observe" },
    refund: {
      class: "adjust",
      idempotency: ["args.case"],
      args: { type: "object", required: ["case", "amount"], properties },
    },
  },
  rules: [
    { id: "planned", class: "adjust", action: "block", if: "size(history.plan) == 0" },
    { id: "large", tool: "refund", action: "block", when: { "args.amount": { gt: 500 } } },
    { id: "leak", tool: "refund", action: "block", after: "export_all" },
  ],
  limits: [
    { id: "sum", tool: "refund", sum: "args.amount", max: 600 },
    { id: "count", tool: "refund", per: ["context.session"], max: 2 },
  ],
  budgets: { calls: 5 },
});
const READ = { id: "read", tool: "get_order", args: { id: "o1" } };
const refund = (id, amount = { $from: "read.lines[0].total" }) => ({ id, tool: "refund", args: { case: id, amount } });

export function planTests(start) {
  test("a step that is certain to be refused rejects the plan, naming the step and the rule", async () => {
    const world = await start(POLICY);
    const plans = [
      [[refund("a", 501)], "a", "large"],
      [[READ, { tool: "export_all" }, refund("a")], "a", "leak"],
      [[refund("a", 400), refund("b", 201)], "b", "sum"],
      [[READ, refund("a"), refund("b"), refund("c")], "c", "count"],
      [Array(6).fill({ tool: "get_order" }), "6", "budgets.calls"],
      [[READ, { tool: "refund", args: { amount: "5", case: { $from: "read" } } }], "2", null],
      [[{ tool: "unheard_of" }], "1", null],
    ];
    for (const [steps, step, rule] of plans)
      expect(await world.plan(steps)).toMatchObject({ kind: "refused", step, refusal: { rule } });
    for (const plan of [
      [],
      "{",
      [refund("a")],
      [READ, READ],
      [{ tool: 1 }],
      [{ ...READ, arg: {} }],
      [READ, refund("a", { $from: 1 })],
      [READ, { tool: "tag", args: { ["k".repeat(257)]: { $from: "read" } } }],
    ]) {
      expect(fate(await world.plan(plan))).toBe("invalid_call");
    }
    expect(world.requests).toEqual([]);
    expect(fate(await world.call("get_order"))).toBe("ran");
  });

  test("an accepted plan binds the session, and a policy can require one", async () => {
    const world = await start(POLICY);
    world.tools.get_order = () => reply({ lines: [{ total: 120.5 }] });
    const pay = async (id, amount) => fate(await world.call("refund", { case: id, amount }));
    expect(await pay("a", 120.5)).toBe("matched");
    const steps = [READ, refund("a"), refund("b", 10)];
    const accepted = await world.plan(steps);
    expect(accepted.steps.map(({ action }) => action)).toEqual(["allow", "deferred", "allow"]);
    expect(await world.plan(steps)).toEqual(accepted);
    expect(fate(await world.plan([refund("z", 500)]))).toBe("off_plan");

    expect([await pay("a", 120.5), fate(await world.call("get_order", { id: "o2" }))]).toEqual([
      "off_plan",
      "off_plan",
    ]);
    await world.call("get_order", { id: "o1" });
    await world.restart();
    expect([await pay("b", 10), await pay("a", 121), await pay("a", 120.5)]).toEqual(["off_plan", "off_plan", "ran"]);
    world.tools.refund = () => reply({}, 429);
    await pay("b", 10);
    world.tools.refund = undefined;
    expect([await pay("a", 120.5), await pay("b", 10), fate(await world.call("tag"))]).toEqual([
      "replayed",
      "ran",
      "off_plan",
    ]);
    expect(fate(await world.plan([{ tool: "tag" }]))).toBe("accepted");
  });

  test("a plan goes on with the result that an operator gives a step", async () => {
    const world = await start(POLICY);
    world.tools.refund = () => reply({}, 500);
    await world.plan([refund("a", 10), { tool: "tag", args: { receipt: { $from: "a.receipt" } } }]);
    const { id } = await world.call("refund", { case: "a", amount: 10 });
    expect(fate(await world.call("tag", { receipt: "r1" }))).toBe("off_plan");
    await world.operate("unknowns.settle", { id, effect: "done", result: '{"receipt":"r1"}' });
    expect(fate(await world.call("tag", { receipt: "r2" }))).toBe("off_plan");
    expect(fate(await world.call("tag", { receipt: "r1" }))).toBe("ran");
  });

  test("a step that leaves nothing to settle can be taken again after a crash or an error", async () => {
    const world = await start(POLICY);
    await world.plan([READ, { tool: "tag" }]);
    world.tools.get_order = held();
    void world.call("get_order", READ.args);
    await world.tools.get_order.reached;
    expect(fate(await world.call("get_order", READ.args))).toBe("off_plan");
    await world.restart();
    await world.advance(120_000);
    world.tools.get_order = undefined;
    expect(fate(await world.call("get_order", READ.args))).toBe("ran");

    world.tools.tag = () => reply({}, 500);
    expect(await world.call("tag")).toMatchObject({ effect: "unknown" });
    world.tools.tag = undefined;
    expect((await world.call("tag")).effect).toBe("done");
    expect(fate(await world.call("tag"))).toBe("off_plan");
  });

  test("a deferred step is judged in full when it runs, and a plan counts what is already spent", async () => {
    const world = await start(POLICY);
    world.tools.get_order = () => reply({ lines: [{ total: 900 }] });
    await world.plan([READ, refund("a")]);
    await world.call("get_order", { id: "o1" });
    expect((await world.call("refund", { case: "a", amount: 900 })).refusal.rule).toBe("large");
    await world.operate("sessions.extend", { session: "s1" });
    await world.plan([refund("a", 500)]);
    expect(fate(await world.call("refund", { case: "a", amount: 500 }))).toBe("ran");
    expect((await world.plan([refund("b", 101)], { session: "s2" })).refusal.rule).toBe("sum");
  });

  test("a step that the guard would never run rejects the plan", async () => {
    const world = await start(shop({ tools: { trial: { class: "adjust", idempotency: "none", dryRun: true } } }));
    const pay = (args) => ({ tool: "refund", args });
    expect(fate(await world.plan([{ tool: "trial" }]))).toBe("dry_run");
    expect(fate(await world.plan([pay({ amount: 1 })]))).toBe("invalid_args");
    expect(await world.plan([pay({ case: 7, amount: 1 }), pay({ case: "7", amount: 2 })])).toMatchObject({
      step: "2",
      refusal: { code: "key_conflict" },
    });
    const later = ["a", "b"].map((name, amount) => pay({ case: { $from: `read.${name}` }, amount }));
    expect(fate(await world.plan([READ, pay({ case: 7 }), pay({ case: 8 }), ...later]))).toBe("accepted");
  });

  test("a plan's record hides a secret of the context that a step repeats", async () => {
    const world = await start(shop());
    await world.plan([{ tool: "tag", args: { text: "Use hunter-22." } }], { context: { api_key: "hunter-22" } });
    const [record] = await world.records();
    expect(record.data.steps).toHaveLength(1);
    expect(JSON.stringify(record)).not.toContain("hunter-22");
  });
}
