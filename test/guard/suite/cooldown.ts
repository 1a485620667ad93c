import { expect, test } from "vitest";
import { fate, reviewer, SHORT_LEASE, shop } from "./world.js";

const cooling = (on, more) => shop({ cooldown: { classes: "adjust", on }, ...more });

export function cooldownTests(start) {
  test("after a change of policy, the listed classes escalate until an operator validates it", async () => {
    const world = await start(cooling("policy"), SHORT_LEASE);
    await world.push(cooling("policy"));
    expect(fate(await world.call("tag"))).toBe("ran");
    await world.push(cooling("policy", { rules: [{ tool: "comment", action: "block" }] }));
    await world.restart();
    const { refusal } = await world.call("tag");
    expect(refusal).toMatchObject({ code: "approval_required", rule: "(cooldown)" });
    expect([await world.call("comment"), await world.call("get_order")].map(fate)).toEqual(["matched", "ran"]);
    expect([await world.review("approve", "tag"), await world.call("tag")].map(fate)).toEqual([
      "ran",
      "approval_required",
    ]);

    expect((await world.operate("cooldown.list")).changes).toMatchObject([{ cause: "policy", value: "version 3" }]);
    await expect(world.operate("cooldown.validate", {}, reviewer("rita"))).rejects.toMatchObject({ code: "forbidden" });
    await world.operate("cooldown.validate", { note: "Replayed." });
    expect(fate(await world.call("tag", { other: 1 }))).toBe("ran");
    expect((await world.actions()).at(-1)).toMatchObject({ by: "olga", subject: "policy version 3" });
    await expect(world.operate("cooldown.validate")).rejects.toMatchObject({ code: "not_found" });
  });

  test("a new model or prompt escalates from its very first call, and each is validated by itself", async () => {
    const world = await start(cooling(["model", "prompt"], { redact: ["context.prompt"] }), SHORT_LEASE);
    let sessions = 0;
    const tag = async (context) => fate(await world.call("tag", {}, { context, session: `s${sessions++}` }));
    const first = { model: "m-1", prompt: "first secret prompt" };
    expect(await tag(first)).toBe("ran");
    const changed = [
      { ...first, model: "m-2" },
      { ...first, prompt: "second secret prompt" },
      { prompt: first.prompt },
    ];
    for (const context of changed) expect(await tag(context)).toBe("approval_required");
    expect(await tag(first)).toBe("ran");

    const { changes } = await world.operate("cooldown.list");
    expect(new Set(changes.map(({ value }) => value))).toEqual(new Set(["m-2", "[redacted]", null]));
    await world.operate("cooldown.validate", { id: changes.find(({ value }) => value === "m-2").id });
    expect([await tag(changed[0]), await tag(changed[1]), await tag(first)]).toEqual([
      "ran",
      "approval_required",
      "ran",
    ]);
    expect((await world.exported()).join()).not.toContain("secret prompt");
  });

  test("of two models that arrive together, only one is taken as the first", async () => {
    const world = await start(cooling("model"));
    const calls = ["a", "b"].map((model) => world.call("tag", {}, { context: { model }, session: model }));
    expect((await Promise.all(calls)).map(fate).sort()).toEqual(["approval_required", "ran"]);
  });
}
