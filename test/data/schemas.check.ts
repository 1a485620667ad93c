// Published tool schemas compile, and judge recorded calls and published examples as Ajv does.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { policyFrom } from "../support/policy.js";

const read = (path) => readFileSync(join(process.env.REMIT_DATA, path), "utf8");

function policyFor(schemas) {
  const tools = Object.fromEntries(schemas.map(([name, args]) => [name, { class: "observe", args }]));
  return policyFrom({ tools, rules: [{ class: "observe", action: "allow" }] });
}

const tauSchemas = (domain) =>
  JSON.parse(read(`tau/${domain}/tools.json`))
    .map((tool) => tool.function ?? tool)
    .map((tool) => [tool.name, tool.parameters ?? tool.inputSchema]);

test("the retail tools compile", () => {
  expect(policyFor(tauSchemas("retail")).evaluate({ tool: "get_order_details" }).field).toBe("args.order_id");
});

test("recorded airline calls are judged as Ajv judges them, apart from unlisted keys", () => {
  const schemas = tauSchemas("airline");
  const policy = policyFor(schemas);
  const validators = new Map(schemas.map(([name, schema]) => [name, new Ajv({ strict: false }).compile(schema)]));
  const calls = read("tau/airline/runs.jsonl")
    .trim()
    .split("\n")
    .flatMap((line) => JSON.parse(line).calls);
  const refusals = [];
  for (const { tool, args } of calls) {
    const { action, reason } = policy.evaluate({ tool, args });
    if (action === "block") refusals.push(`${tool}: ${reason}`);
    if (!reason.includes("is not something")) expect(action === "allow", reason).toBe(validators.get(tool)(args));
  }
  console.log(`${calls.length} calls, ${refusals.length} refused`, new Set(refusals));
});

test("GitHub's MCP tools compile, and each asks for its required arguments", () => {
  const { tools } = JSON.parse(read("github-mcp-tools.json"));
  const policy = policyFor(tools.map(({ name, inputSchema }) => [name, inputSchema]));
  for (const { name, inputSchema } of tools) {
    const [first] = inputSchema.required ?? [];
    expect(policy.evaluate({ tool: name, args: {} }).field, name).toBe(first && `args.${first}`);
  }
});

test("Adyen's requests compile, and its examples are judged as Ajv judges them, apart from unlisted keys", () => {
  const api = JSON.parse(read("openapi-adyen-payment-v68.json").replaceAll("#/components/schemas/", "#/$defs/"));
  const requests = Object.entries(api.paths).map(([path, { post }]) => [
    path.slice(1),
    post.requestBody.content["application/json"],
  ]);
  const schemaOf = ({ schema }) => ({ ...schema, $defs: api.components.schemas });
  const policy = policyFor(requests.map(([name, request]) => [name, schemaOf(request)]));
  const outcomes = [];
  for (const [tool, request] of requests) {
    const validate = new Ajv({ strict: false, validateFormats: false }).compile(schemaOf(request));
    for (const { $ref } of Object.values(request.examples ?? {})) {
      const args = api.components.examples[$ref.split("/").at(-1)].value;
      const { action, reason } = policy.evaluate({ tool, args });
      outcomes.push(action === "allow" ? action : reason.slice(0, 100));
      if (!reason.includes("is not something")) expect(action === "allow", reason).toBe(validate(args));
    }
  }
  console.log(outcomes);
  expect(outcomes).toContain("allow");
});
