// What a trace does not hold is never reported as a change.

import { describe, expect, test } from "vitest";
import { disguised, record, replay } from "./support.js";

const pay = { class: "financial", misuse: "Pays too much.", idempotency: "none" };
const allow = { id: "rest", tool: "*", action: "allow" };
const base = { redact: ["pin", "args.card"], tools: { pay, read: { class: "observe" } }, rules: [allow] };
const tools = { pay: () => ({}), read: ({ size = 1 }) => ({ id: "r", text: "x".repeat(size) }) };
const withRule = (rule, policy = base) => ({
  ...policy,
  rules: [{ id: "new", tool: "pay", action: "block", ...rule }, allow],
});
const amounts = (calls) => calls.map(({ args }) => JSON.parse(args).amount);
const payments = (policy, ...calls) =>
  record(policy, tools, async ({ call }) => {
    for (const [index, args] of calls.entries()) await call("pay", args, `s${index}`, { context: { pin: 1 } });
  });
const trace = payments(
  base,
  { amount: 10, card: "4111111111111111", pin: 1 },
  { amount: 900, card: "5500000000000004", pin: 2 },
);

describe("a redacted value", () => {
  test.each([
    ["a test of text", { when: { "args.card": { startsWith: "4" } } }],
    ["a negated test", { when: { "args.card": { not: { startsWith: "4" } } } }],
    ["a test that the stand-in text would pass", { when: { "args.card": { contains: "redacted" } } }],
    ["an expression", { if: "size(args.card) == 10" }],
    ["a comparison with another", { if: "args.pin == context.pin" }],
  ])("is unknown to %s", async (_, rule) => {
    const { changed, unjudged } = await replay(withRule(rule), await trace);
    expect([changed, amounts(unjudged)]).toEqual([[], [10, 900]]);
    expect(unjudged[0].group).toMatchObject({ rule: "new", reason: expect.stringMatching(/args\.(card|pin)/) });
  });

  test("does not matter where the rest of the rule is false, or an earlier rule decides", async () => {
    const card = { "args.card": { startsWith: "5" } };
    const large = { "args.amount": { gt: 500 } };
    expect(amounts((await replay(withRule({ when: { ...card, ...large } }), await trace)).unjudged)).toEqual([900]);
    const { rules } = withRule({ when: card });
    const policy = { ...base, rules: [{ tool: "pay", action: "escalate", when: large }, ...rules] };
    const { changed, unjudged } = await replay(policy, await trace);
    expect([amounts(changed), amounts(unjudged)]).toEqual([[900], [10]]);
  });

  test("is still known to exist", async () => {
    const { changed } = await replay(withRule({ when: { "args.card": { exists: true } } }), await trace);
    expect(amounts(changed)).toEqual([10, 900]);
  });

  test("is taken to fit the schema, and hides no fault of another argument", async () => {
    const properties = { card: { pattern: "^\\d+$" }, pin: { type: "integer" }, amount: { maximum: 500 } };
    for (const order of [Object.keys(properties), Object.keys(properties).reverse()]) {
      const lines = await payments(
        base,
        ...[10, 900].map((amount) =>
          Object.fromEntries(order.map((name) => [name, { card: "41", pin: 1, amount }[name]])),
        ),
      );
      const { changed, unjudged } = await replay(
        { ...base, tools: { pay: { ...pay, args: { required: order, properties } } } },
        lines,
      );
      expect([amounts(changed), unjudged]).toEqual([[900], []]);
    }
  });

  test("that broke the schema is not let through because its stand-in fits", async () => {
    const policy = { ...base, tools: { pay: { ...pay, args: { properties: { pin: { maxLength: 12 } } } } } };
    const lines = await payments(policy, { pin: "1".repeat(13) }, { pin: "1" });
    expect(await replay(policy, lines)).toEqual({ calls: 2, changed: [], unjudged: [] });
    expect(await replay(disguised(policy), lines)).toMatchObject({ changed: [], unjudged: [{ session: "s0" }] });
  });

  test("hides no fault beside it in an object, and leaves in doubt a fault of the list around it", async () => {
    const lines = await payments(
      base,
      { to: { pin: 1, amount: 900 } },
      { to: { pin: 1, amount: 5 } },
      { all: [{ pin: 1 }, { pin: 2 }] },
    );
    const to = { required: ["pin"], properties: { pin: { type: "integer" }, amount: { maximum: 500 } } };
    const args = { properties: { to, all: { uniqueItems: true } } };
    expect(await replay({ ...base, tools: { pay: { ...pay, args } } }, lines)).toMatchObject({
      changed: [{ session: "s0", after: { code: "invalid_args" } }],
      unjudged: [{ session: "s2" }],
    });
  });

  test("does not put two cards on one counter, or under one key", async () => {
    const limits = [{ id: "card", tool: "pay", per: ["args.card"], max: 1 }];
    const { changed, unjudged } = await replay({ ...base, limits }, await trace);
    expect([changed, unjudged.map(({ group }) => group.rule)]).toEqual([[], ["card", "card"]]);

    const keyed = { ...base, tools: { pay: { ...pay, idempotency: ["args.card"] } } };
    expect(await replay(keyed, await trace)).toMatchObject({ changed: [], unjudged: { length: 2 } });
    const lines = await payments(keyed, { card: "a" }, { card: "b" }, { card: "a" }, { card: "a", pin: 1 });
    expect(await replay(disguised(keyed), lines)).toEqual({ calls: 4, changed: [], unjudged: [] });
  });

  test("leaves no doubt under the policy that decided it", async () => {
    const limits = [{ id: "card", tool: "pay", per: ["args.card"], max: 1 }];
    const policy = { ...withRule({ when: { "args.card": { startsWith: "4" } } }), limits };
    const lines = await payments(policy, { card: "41" }, { card: "55" }, { card: "55" }, { card: "56" });
    expect(await replay(policy, lines)).toEqual({ calls: 4, changed: [], unjudged: [] });
  });
});

test("a fact that was never looked up is unknown", async () => {
  const looking = { ...base, tools: { ...base.tools, pay: { ...pay, lookup: { order: { tool: "read" } } } } };
  const rule = { if: "args.amount > 500 && facts.order.id != 'r'" };
  const { changed, unjudged } = await replay(withRule(rule, looking), await trace);
  expect([changed, amounts(unjudged)]).toEqual([[], [900]]);
  expect(unjudged[0].group.reason).toContain("facts.order");
});

test("a new list is filled from recorded results, and is unknown after one that was too long to record", async () => {
  const lines = await record(base, tools, async ({ call }) => {
    for (const size of [1, 20_000]) {
      await call("read", { size }, `s${size}`);
      await call("pay", { amount: size }, `s${size}`);
    }
  });
  const remembering = { ...base, tools: { pay, read: { class: "observe", remember: { seen: "result.id" } } } };
  const { changed, unjudged } = await replay(withRule({ if: "'r' in history.seen" }, remembering), lines);
  expect([amounts(changed), amounts(unjudged)]).toEqual([[1], [20_000]]);
});

test("a list takes in the result with which an operator settled a call", async () => {
  const remembering = {
    ...base,
    tools: { pay: { ...pay, idempotency: ["args.amount"], remember: { fees: "result.fee" } } },
  };
  const policy = withRule({ if: "sum(history.fees) > 5" }, remembering);
  const lines = await record(policy, { pay: () => Promise.reject(new Error("Hung up.")) }, async ({ call, guard }) => {
    const { id } = await call("pay", { amount: 1 });
    await guard.operate("unknowns.settle", { id, effect: "done", result: '{"fee":6}' });
    expect((await call("pay", { amount: 2 })).decision.rule).toBe("new");
  });
  expect(await replay(disguised(policy), lines)).toEqual({ calls: 2, changed: [], unjudged: [] });
});

test("a limit that other sessions filled does not look empty in an export of one", async () => {
  const capped = (max) => ({ ...base, limits: [{ id: "all", tool: "pay", max, window: "1h" }] });
  const play = async ({ call }) => [await call("pay", {}, "other"), await call("pay", { amount: 1 }, "mine")];
  const lines = await record(capped(1), tools, play, { only: { session: "mine" } });
  expect(await replay(capped(1), lines)).toMatchObject({ changed: [], unjudged: [] });
  expect(await replay(disguised(capped(1)), lines)).toMatchObject({
    changed: [],
    unjudged: [{ group: { rule: "all" } }],
  });
  expect(amounts((await replay(capped(2), lines)).changed)).toEqual([1]);
});

test("calls that raced for a limit and a key in one millisecond do not change", async () => {
  const policy = {
    ...base,
    tools: { pay: { ...pay, idempotency: ["args.amount"] } },
    limits: [{ id: "all", tool: "pay", max: 5 }],
  };
  const lines = await record(policy, tools, ({ guard }) =>
    Promise.all(
      Array.from({ length: 30 }, (_, index) =>
        guard.call({ tool: "pay", args: { amount: index % 9 }, context: { session: `s${99 - index}` } }),
      ),
    ),
  );
  expect(await replay(disguised(policy), lines)).toEqual({ calls: 30, changed: [], unjudged: [] });
});

test("what an operator stopped, and what could not be read, stays refused", async () => {
  const lines = await record(base, tools, async ({ guard, call }) => {
    await call("pay", '{"amount":');
    await call("unheard_of", {});
    await guard.operate("stop", {});
    await call("pay", {});
  });
  expect(await replay(disguised(base), lines)).toEqual({ calls: 3, changed: [], unjudged: [] });
});

test("a call that found the session's inbox full stays refused", async () => {
  const policy = withRule({ action: "escalate" });
  const lines = await record(policy, tools, async ({ call }) => {
    for (let amount = 0; amount < 200; amount++) await call("pay", { amount });
    expect((await call("pay", {})).decision.code).toBe("limit_exceeded");
  });
  expect(await replay(disguised(policy), lines)).toEqual({ calls: 201, changed: [], unjudged: [] });
});

test("an approval stands only while it meets what the rule asks for", async () => {
  const asking = (approvers) => withRule({ action: "escalate", approvers });
  const lines = await record(asking(), tools, async ({ guard, call }) => {
    const { decision } = await call("pay", {});
    await guard.operate(
      "approvals.approve",
      { id: decision.approval },
      { name: "rita", roles: ["reviewer"], groups: ["finance"] },
    );
    await call("pay", {});
  });
  expect((await replay(asking({ group: "finance" }), lines)).changed).toEqual([]);
  expect((await replay(asking({ count: 2 }), lines)).changed).toMatchObject([
    { before: { action: "allow" }, after: { action: "escalate" } },
  ]);
});

test("a user's confirmation, and a host that asks its user, stand too", async () => {
  const policy = withRule({ action: "escalate", approvers: "user" });
  const lines = await record(policy, tools, async ({ guard, call }) => {
    expect((await call("pay", {}, "s", { confirmedBy: "ada" })).decision.action).toBe("allow");
    expect((await guard.admit({ tool: "pay", args: {}, hostAsksUser: true })).ticket).toBeDefined();
  });
  expect(await replay(disguised(policy), lines)).toEqual({ calls: 2, changed: [], unjudged: [] });
});

test("a call that a host let by, and a limit or another session's key then turned away, does not change", async () => {
  const keyed = {
    ...base,
    tools: { pay: { ...pay, idempotency: ["args.amount"] } },
    limits: [{ id: "all", tool: "pay", max: 1, window: "1h" }],
  };
  const policy = withRule({ action: "escalate" }, keyed);
  const lines = await record(policy, tools, async ({ guard }) => {
    const admit = (amount, session) =>
      guard.admit({ tool: "pay", args: { amount }, context: { session }, hostAsksUser: true });
    await guard.settle({ ticket: (await admit(1, "a")).ticket, context: { session: "a" }, result: {} });
    expect([(await admit(1, "b")).replayed, (await admit(2, "b")).decision.code]).toEqual([true, "limit_exceeded"]);
  });
  expect(await replay(disguised(policy), lines)).toEqual({ calls: 3, changed: [], unjudged: [] });
});

test("a call that met its own session's key was never approved, so it needs a person once that key is another's", async () => {
  const keyed = (more) => ({ ...base, tools: { pay: { ...pay, idempotency: ["args.case"] } }, ...more });
  const ask = { id: "large", tool: "pay", action: "escalate", when: { "args.amount": { gt: 5 } } };
  const lines = await record(keyed({ rules: [ask, allow] }), tools, async ({ call }) => {
    for (const [amount, session] of [
      [1, "a"],
      [2, "b"],
      [9, "a"],
    ])
      await call("pay", { case: 1, amount }, session);
  });
  const notOne = { tool: "pay", action: "block", when: { "args.amount": 1 } };
  const { changed } = await replay(keyed({ rules: [notOne, ask, allow] }), lines);
  expect(changed.map(({ after }) => after.action)).toEqual(["block", "allow", "escalate"]);
});

test("a retry would pay again without its key", async () => {
  const lines = await payments(
    { ...base, tools: { pay: { ...pay, idempotency: ["args.amount"] } } },
    { amount: 5 },
    { amount: 5 },
  );
  const { changed } = await replay(base, lines);
  expect(changed).toMatchObject([
    { before: { action: "replayed" }, after: { action: "allow" }, group: { direction: "looser" } },
  ]);
});

test("reviewers' answers outlast a pause, and a rejection outlasts its rule's being true", async () => {
  const policy = {
    ...withRule({ action: "escalate", when: { "context.risky": true } }),
    budgets: { calls: 9, idle: "1h" },
  };
  const lines = await record(policy, tools, async ({ call, guard, clock }) => {
    const send = async (amount, risky) => (await call("pay", { amount }, null, { context: { risky } })).decision;
    await guard.operate("approvals.approve", { id: (await send(1, true)).approval });
    await guard.operate("approvals.reject", { id: (await send(2, true)).approval });
    clock.now += 7_200_000;
    expect([(await send(1, true)).action, (await send(2, false)).code]).toEqual(["allow", "rejected"]);
  });
  expect(await replay(disguised(policy), lines)).toEqual({ calls: 4, changed: [], unjudged: [] });
});
