import { expect, test } from "vitest";
import { fate, HOUR, reply, shop } from "./world.js";

export function hostedTests(start) {
  test("a host admits a call, runs it and settles it, across a restart", async () => {
    const refund = { class: "adjust", idempotency: ["args.case"], remember: { receipts: "[args.case, result.id]" } };
    const world = await start(shop({ tools: { refund } }), { inFlightWaitMs: 20 });
    expect(await world.admit("refund", { case: 1 }, { ticket: "t1" })).toMatchObject({
      kind: "admitted",
      ticket: "t1",
    });
    await world.restart();
    expect(fate(await world.admit("refund", { case: 1 }))).toBe("in_flight");
    expect(fate(await world.admit("tag", {}, { ticket: "t1" }))).toBe("in_flight");
    expect(fate(await world.settle("t1", reply({}), { session: "s2" }))).toBe("invalid_call");
    expect(await world.settle("t1", reply({ id: 7 }))).toMatchObject({ effect: "done" });
    expect(fate(await world.settle("t1", reply({}, 400)))).toBe("invalid_call");
    expect((await world.admit("refund", { case: 1 })).reply.body).toBe('{"id":7}');
    expect((await world.records()).find(({ type }) => type === "outcome").data.remembered).toEqual({
      receipts: [1, 7],
    });
    expect(world.requests).toEqual([]);
  });

  test("a call that is never settled is unknown, until a late answer comes", async () => {
    const world = await start(shop());
    const { ticket } = await world.admit("refund", { case: 1 });
    await world.advance(HOUR);
    expect(fate(await world.admit("refund", { case: 1 }))).toBe("outcome_unknown");
    await world.settle(ticket, { kind: "not_sent", reason: "The user declined." });
    expect(fate(await world.admit("refund", { case: 1 }))).toBe("admitted");
    expect((await world.operate("unknowns.list")).unknowns).toEqual([]);
  });

  test("a host may ask its own user, unless a rule wants reviewers", async () => {
    const rules = [
      { tool: "tag", action: "escalate" },
      { tool: "comment", action: "escalate", approvers: { count: 1 } },
    ];
    const world = await start(shop({ rules }));
    const options = { hostAsksUser: true };
    expect(await world.admit("tag", {}, options)).toMatchObject({ kind: "admitted", decision: { action: "escalate" } });
    expect(fate(await world.admit("comment", {}, options))).toBe("approval_required");
    expect(fate(await world.call("tag", {}, options))).toBe("approval_required");
  });
}
