import { expect, test } from "vitest";
import { fate, reviewer, SHORT_LEASE, shop } from "./world.js";

const EARN = { after: 2, rejectedBelow: "40%", when: { "args.amount": { lte: 100 } } };
const REVIEWED = { id: "reviewed", tool: "tag", action: "escalate", when: { "args.kind": "refund" }, earn: EARN };

export function autonomyTests(start) {
  const open = async (policy = shop({ rules: [REVIEWED] })) => {
    const world = await start(policy, SHORT_LEASE);
    const argsOf = (amount, more) => ({ kind: "refund", amount, ...more });
    return {
      world,
      tag: (amount, more, options) => world.call("tag", argsOf(amount, more), options),
      record: async () => (await world.operate("autonomy.list")).rules[0],
      async answer(answer, ...amounts) {
        for (const amount of amounts) await world.review(answer, "tag", argsOf(amount));
        await world.catchUp();
      },
    };
  };

  test("a rule's record lets the calls that meet `when` run unattended, and no others", async () => {
    const { world, tag, record, answer } = await open();
    await answer("approve", 1, 500, 600);
    await answer("reject", 2);
    expect(await record()).toMatchObject({ status: "earning", approved: 1, rejected: 1 });
    const waiting = await tag(50);
    expect(fate(waiting)).toBe("approval_required");
    await answer("approve", 3);
    await world.restart();
    expect((await tag(50)).decision).toMatchObject({ action: "allow", rule: "reviewed" });
    expect((await world.operate("approvals.list")).approvals).toEqual([]);

    const others = [await tag(101), await tag("5"), await tag(5, { kind: 7 }), await tag(2)];
    expect(others.map(fate)).toEqual(["approval_required", "approval_required", "approval_required", "rejected"]);
    await world.catchUp();
    expect(await record()).toMatchObject({ status: "earned", approved: 2, unattended: 1 });
    expect((await world.records()).filter(({ earned }) => earned)).toHaveLength(1);
  });

  test("a flag withdraws autonomy by the time it returns", async () => {
    const { world, tag, record, answer } = await open();
    await answer("approve", 1, 2);
    const { id } = await tag(50);
    const flag = (id, actor = reviewer("rita")) => world.operate("calls.flag", { id, note: "Wrong order." }, actor);
    await expect(flag(id, { name: "bot", roles: ["agent"] })).rejects.toMatchObject({ code: "forbidden" });
    expect(await flag(id)).toEqual({ id, withdrawn: ["reviewed"] });
    const refused = await tag(50, {}, { session: "s2" });
    expect(fate(refused)).toBe("approval_required");
    expect(await record()).toMatchObject({ status: "earning", approved: 0, reason: `rita flagged ${id}.` });
    for (const other of [id, refused.id]) await expect(flag(other)).rejects.toMatchObject({ code: "conflict" });
    await expect(flag(`${id.slice(0, -12)}000000000000`)).rejects.toMatchObject({ code: "not_found" });
    const actions = (await world.actions()).map(({ action }) => action);
    expect(actions).toEqual(expect.arrayContaining(["autonomy.earn", "calls.flag", "autonomy.withdraw"]));
  });

  test("autonomy outlives other changes of policy, but not a change to its rule or a cool-down", async () => {
    const { world, tag, answer } = await open();
    await answer("approve", 1, 2);
    await world.push(shop({ rules: [REVIEWED], cooldown: { classes: "adjust", on: "policy" } }));
    expect(fate(await tag(3))).toBe("approval_required");
    await world.operate("cooldown.validate");
    expect(fate(await tag(4))).toBe("ran");
    await world.push(shop({ rules: [{ ...REVIEWED, earn: { ...EARN, after: 1 } }] }));
    expect(fate(await tag(5))).toBe("approval_required");
    await world.operate("policy.rollback", { version: 1 });
    expect(fate(await tag(6))).toBe("approval_required");
  });

  test("an approval that is taken back counts as a rejection, and every escalating rule must have earned", async () => {
    const command = (program) => ({ tool: "tag", action: "escalate", when: { "args.line": { command: program } } });
    const rules = [{ id: "git", ...command("git"), earn: { after: 1, rejectedBelow: "10%" } }, command("rm")];
    const { world, record } = await open(shop({ rules }));
    const { refusal } = await world.call("tag", { line: "git push" });
    await world.operate("approvals.approve", { id: refusal.approval }, reviewer("rita"));
    await world.catchUp();
    expect(fate(await world.call("tag", { line: "git pull" }))).toBe("ran");
    expect(fate(await world.call("tag", { line: "git pull; rm x" }))).toBe("approval_required");
    await world.operate("approvals.reject", { id: refusal.approval }, reviewer("rob"));
    expect(await record()).toMatchObject({ status: "earning", approved: 0, rejected: 1 });
  });
}
