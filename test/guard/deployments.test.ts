// A gateway starts with a policy of its own, and has no caller to refuse it to.

import { expect, test } from "vitest";
import { policyFrom } from "../support/policy.js";
import { openOnObjects } from "./hosts/objects.js";
import { fate, openWorld, shop } from "./suite/world.js";

const CAPPED = shop({ limits: [{ id: "cap", tool: "refund", max: 5 }] });
const STRICT = { ...CAPPED, rules: [{ tool: "tag", action: "block" }] };
const start = () => openWorld(openOnObjects, CAPPED, { leaseMs: 100 });

test("the later of a deployment and a push wins", async () => {
  const world = await start();
  await world.push(STRICT);
  await world.restart();
  expect(fate(await world.call("tag"))).toBe("matched");
  await world.restart({ policy: policyFrom(CAPPED), id: "the same policy, deployed again" });
  expect(fate(await world.call("tag"))).toBe("ran");
});

test("a deployment that would orphan a counter stops calls, until a push or a reset", async () => {
  const world = await start();
  await world.call("tag");
  const uncapped = { policy: policyFrom(shop()), id: "second" };
  await world.restart(uncapped);
  expect((await world.call("tag")).refusal).toMatchObject({
    code: "unavailable",
    reason: expect.stringContaining("reset"),
  });
  expect((await world.operate("status")).fault).toContain("the limit cap is gone");
  await world.push(CAPPED);
  expect(fate(await world.call("tag"))).toBe("ran");
  await world.restart({ ...uncapped, id: "third", reset: true });
  expect((await world.operate("status")).policy.hash).toBe(uncapped.policy.info.hash);
});

test("a pushed image that cannot be read stops calls, and revives no older policy", async () => {
  const world = await start();
  await world.push(STRICT);
  world.stores.get("control/control").database.query("UPDATE images SET image = 'AAAA'");
  await world.restart();
  expect(fate(await world.call("tag"))).toBe("unavailable");
  await world.push(STRICT);
  expect(fate(await world.call("tag"))).toBe("matched");
});
