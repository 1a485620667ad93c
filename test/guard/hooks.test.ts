// Vetoes and the webhook as users set them: by `openGuard`, and by the gateway's options.

import { createPublicKey, verify } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { checkVetoTools, hooksFrom } from "../../cli/gateway/hook-options.js";
import { openGuard } from "../../runtime/node/index.js";
import { folderWith } from "../support/cli.js";
import { startGateway, startUpstream } from "../support/gateway.js";
import { policyFrom } from "../support/policy.js";
import { eventually, shop } from "./suite/world.js";

const policy = policyFrom(shop({ rules: [{ tool: "comment", action: "escalate" }] }));

async function decisionWith(command, settings) {
  const vetoes = [{ name: "local", command }];
  const guard = await openGuard({ policy, state: ":memory:", tools: { tag: () => 1 }, vetoes, settings });
  onTestFinished(() => guard.close());
  return (await guard.call({ tool: "tag", args: { text: "x".repeat(200_000) } })).decision;
}

test("a command's veto reads the call, and only a clean pass lets it run", async () => {
  const script = `const { tool, args } = JSON.parse(require("fs").readFileSync(0));
    console.log(JSON.stringify({ veto: true, reason: tool + args.text.length }))`;
  expect((await decisionWith([process.execPath, "-e", script])).reason).toMatch(/: tag200000$/);
  expect((await decisionWith(["echo", '{"veto":false}'])).action).toBe("allow");
  for (const [command, reason, settings] of [
    [["true"], "not JSON"],
    [["sh", "-c", `echo '{"veto":false}'; exit 3`], "status 3"],
    [["no-such-program-here"], "ENOENT"],
    [["sleep", "30"], "did not answer", { hookTimeoutMs: 50 }],
  ]) {
    expect(await decisionWith(command, settings)).toMatchObject({
      code: "vetoed",
      reason: expect.stringContaining(reason),
    });
  }
});

test.each([
  [{ vetoes: [{ command: ["true"] }] }, "needs a `name`"],
  [{ vetoes: [{ name: "a", command: "true" }] }, "a list of words"],
  [{ vetoes: [{ name: "a", command: ["true"], tool: "tag" }] }, "has no option `tool`"],
  [{ vetoes: [{ name: "a", command: ["true"], tools: ["refnud"] }] }, '"refnud", which is not among'],
  [{ vetoes: [{ name: "a", command: ["true"], tools: [] }] }, "at least one tool"],
  [
    { webhook: "http://user:secret@127.0.0.1/" },
    /^`webhook` must be an http or https address with no user name or password.$/,
  ],
])("openGuard refuses %j", async (options, message) => {
  await expect(openGuard({ policy, state: ":memory:", ...options })).rejects.toThrow(message);
});

test("options that would leave a call unchecked are refused", () => {
  const veto = ["a=http://127.0.0.1/"];
  expect(() => checkVetoTools(policy, { veto, vetoTools: ["a=tag, refnud"] })).toThrow("refnud");
  expect(() => hooksFrom({ veto, vetoTools: ["b=tag"] })).toThrow("which no --veto gives");
  expect(() => hooksFrom({ veto: [...veto, ...veto] })).toThrow("two vetoes");
  expect(() => hooksFrom({ veto: [""] })).toThrow("must be an http");
  expect(() => hooksFrom({ webhook: "http://127.0.0.1/${NOT_SET_ANYWHERE}" })).toThrow("which is not set");
});

test("a process that lives for one call announces its approval before it ends", async () => {
  const server = await startUpstream();
  onTestFinished(() => void server.stop());
  const guard = await openGuard({ policy, state: folderWith(), webhook: server.url });
  const { decision } = await guard.call({ tool: "comment" });
  await guard.close();
  expect(server.requests.map(({ headers }) => headers["webhook-id"])).toEqual([decision.approval]);
});

test("the gateway asks its vetoes, and signs with the key that its status shows", async () => {
  const server = await startUpstream(({ body }) => ({ veto: JSON.parse(body).tool === "tag" }));
  const { url, requests } = server;
  const gateway = await startGateway(policy, { upstream: [url], veto: [`${url}/veto?a=b`], webhook: `${url}/new` });
  onTestFinished(() => gateway.stop().then(server.stop));
  expect(await gateway.call("tag", {})).toMatchObject({ status: 403, json: { code: "vetoed" } });
  expect((await gateway.call("comment", {})).status).toBe(428);
  await eventually(() => requests.map(({ url }) => url)).toEqual(["/veto?a=b", "/veto?a=b", "/new"]);

  const x = Buffer.from((await gateway.operate("status")).json.publicKey, "hex").toString("base64url");
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  for (const { headers, body } of requests) {
    const signed = Buffer.from(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`);
    expect(verify(null, signed, key, Buffer.from(headers["webhook-signature"].slice(4), "base64"))).toBe(true);
  }
});
