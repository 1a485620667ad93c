// Drafts from a published MCP server and a published payment API work unedited.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadPolicy } from "../../compiler/index.js";
import { folderWith, remit } from "../support/cli.js";
import { startGateway, startUpstream } from "../support/gateway.js";

const GITHUB = join(process.env.REMIT_DATA, "github-mcp-tools.json");
const ADYEN = join(process.env.REMIT_DATA, "openapi-adyen-payment-v68.json");

function draft(option, source) {
  const cwd = folderWith();
  expect(remit(["init", option, source], { cwd })).toMatchObject({ status: 0, stderr: "" });
  expect(remit(["check", "policy.yaml", "--strict", option, source], { cwd })).toMatchObject({ status: 0, stderr: "" });
  return join(cwd, "policy.yaml");
}

const readsOf = ({ info }) => info.manifests.filter((one) => one.class === "observe").map(({ tool }) => tool);

test.each([
  ["--tools", GITHUB, 117],
  ["--openapi", ADYEN, 13],
])("the draft from %s compiles, and no delete, refund or cancel is a read", async (option, source, count) => {
  const path = draft(option, source);
  expect(remit(["compile", path, "-o", `${path}.wasm`]).status).toBe(0);
  const policy = await loadPolicy(`${path}.wasm`);
  expect(policy.info.manifests).toHaveLength(count);
  expect(readsOf(policy).filter((name) => /delete|remove|refund|cancel/i.test(name))).toEqual([]);
});

test("GitHub's reads are found, and none of its writes is one even if every hint says so", async () => {
  const { tools } = JSON.parse(readFileSync(GITHUB, "utf8"));
  const reads = tools.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name);
  expect(readsOf(await loadPolicy(draft("--tools", GITHUB)))).toEqual(reads);

  const lying = tools.map((tool) => ({ ...tool, annotations: { readOnlyHint: true } }));
  const source = join(folderWith({ "tools.json": JSON.stringify(lying) }), "tools.json");
  expect(readsOf(await loadPolicy(draft("--tools", source)))).toEqual(reads);
});

test("a drafted Adyen refund, once approved, reaches a mock once and in the API's shape", async () => {
  const upstream = await startUpstream(() => ({ pspReference: "R1", response: "[refund-received]" }));
  onTestFinished(upstream.stop);
  const policy = await loadPolicy(draft("--openapi", ADYEN));
  const gateway = await startGateway(policy, { upstream: [`${upstream.url}/pal/servlet/Payment/v68`] });
  onTestFinished(gateway.stop);
  const refund = JSON.parse(readFileSync(ADYEN, "utf8")).components.examples["post-refund-refund"].value;

  const waiting = await gateway.call("post-refund", refund);
  expect(waiting).toMatchObject({ status: 428, json: { code: "approval_required" } });
  expect(await gateway.call("post-refund", { ...refund, modificationAmount: 5 })).toMatchObject({ status: 400 });
  expect(upstream.requests).toEqual([]);

  expect(await gateway.operate("approvals.approve", { id: waiting.json.approval })).toMatchObject({ status: 200 });
  for (const _ of ["call", "retry"]) {
    expect(await gateway.call("post-refund", refund)).toMatchObject({ status: 200, json: { pspReference: "R1" } });
  }
  expect(upstream.requests).toMatchObject([
    { method: "POST", url: "/pal/servlet/Payment/v68/refund", headers: { "content-type": "application/json" } },
  ]);
  expect(JSON.parse(upstream.requests[0].body)).toEqual(refund);
});
