import { expect, test } from "vitest";
import { fate, held, reply, shop, times } from "./world.js";

export function historyTests(start) {
  test("an export and an outside message sent in parallel cannot get round a sequence rule", async () => {
    const world = await start(shop({ rules: [{ id: "leak", tool: "refund", action: "block", after: "get_order" }] }));
    // The keyed call is judged first, and must be judged again when it has its key.
    await times(10, async (index) => {
      const session = `s${index}`;
      await Promise.all([world.call("refund", { case: index }, { session }), world.call("get_order", {}, { session })]);
      const admitted = (await world.records({ session })).filter(({ verdict }) => verdict === "admitted");
      expect(admitted.at(-1).tool).toBe("get_order");
    });
    world.tools.get_order = held();
    const reading = world.call("get_order", {}, { session: "slow" });
    await world.tools.get_order.reached;
    expect(fate(await world.call("refund", { case: "x" }, { session: "slow" }))).toBe("cannot_tell");
    world.tools.get_order.answer();
    await reading;
    expect(fate(await world.call("refund", { case: "x" }, { session: "slow" }))).toBe("matched");
    expect(fate(await world.call("refund", { case: "x" }, { session: "other" }))).toBe("ran");
  });

  test("a prerequisite counts only once it has succeeded", async () => {
    const rules = [
      { tool: "tag", action: "allow", after: "get_order" },
      { tool: "get_order", action: "allow" },
    ];
    const world = await start({ ...shop(), rules });
    for (const [status, expected] of [
      [500, "no_rule"],
      [404, "no_rule"],
      [200, "ran"],
    ]) {
      world.tools.get_order = () => reply({}, status);
      await world.call("get_order");
      await world.restart();
      expect(fate(await world.call("tag"))).toBe(expected);
    }
  });

  test("`history.running` holds what is admitted and not yet settled", async () => {
    const world = await start(shop({ rules: [{ tool: "tag", action: "block", if: "size(history.running) > 0" }] }));
    world.tools.get_order = held();
    const reading = world.call("get_order");
    await world.tools.get_order.reached;
    expect(fate(await world.call("tag"))).toBe("matched");
    world.tools.get_order.answer();
    await reading;
    expect([await world.call("tag"), await world.call("tag")].map(fate)).toEqual(["ran", "ran"]);
  });

  test("a write that an operator settles as done is remembered as if it had answered", async () => {
    const remember = { paid: "args.amount + result.fee" };
    const tools = { refund: { class: "adjust", idempotency: ["args.case"], remember } };
    const rules = [{ id: "total", tool: "tag", action: "block", if: "sum(history.paid) != args.total" }];
    const world = await start(shop({ tools, rules }));
    const refund = (id) => world.call("refund", { case: id, amount: 50, password: "hunter2hunter2" });
    world.tools.refund = (args) => (args.case === 1 ? reply({ fee: 1 }) : reply({}, 500));
    await refund(1);
    const { id } = await refund(2);
    await world.restart();
    await world.operate("unknowns.settle", { id, effect: "done", result: '{"fee":1,"for":"hunter2hunter2"}' });
    expect(fate(await refund(2))).toBe("replayed");
    expect(fate(await world.call("tag", { total: 102 }))).toBe("ran");
    expect((await world.exported()).join()).not.toContain("hunter2");
  });

  test("values are remembered from arguments and from results, and replays count", async () => {
    const tools = {
      get_order: { class: "observe", remember: { seen: "result.ids" } },
      refund: { class: "adjust", idempotency: ["args.case"], remember: { paid: "args.amount" } },
    };
    const rules = [
      { id: "unseen", tool: "tag", action: "block", if: "!(args.id in history.seen)" },
      { id: "total", tool: "comment", action: "block", if: "sum(history.paid) != args.total" },
    ];
    const world = await start(shop({ tools, rules }));
    world.tools.get_order = () => reply({ ids: ["a", "b"] });
    expect(fate(await world.call("tag", { id: "b" }))).toBe("matched");
    await world.call("get_order");
    for (const id of [1, 2, 2]) await world.call("refund", { case: id, amount: 5 });
    await world.call("refund", { case: 1, amount: 5 }, { session: "s2" });
    await world.restart();
    expect([await world.call("tag", { id: "b" }), await world.call("tag", { id: "c" })].map(fate)).toEqual([
      "ran",
      "matched",
    ]);
    expect(fate(await world.call("comment", { total: 10 }))).toBe("ran");
    expect(fate(await world.call("comment", { total: 5 }, { session: "s2" }))).toBe("ran");
    const remembered = (await world.records()).flatMap(({ data }) => data?.remembered ?? []);
    expect(remembered).toEqual([{ seen: ["a", "b"] }, { paid: [5] }, { paid: [5] }]);

    await world.call("refund", { case: 3 });
    expect(fate(await world.call("comment", { total: 10, again: true }))).toBe("cannot_tell");
  });
}
