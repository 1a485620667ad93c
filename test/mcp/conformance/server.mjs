// The tools, resources and prompts that the suite's scenarios ask a server to have. Run as a program, it serves stdio.

import { setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import {
  completable,
  createRequestStateCodec,
  fromJsonSchema,
  inputRequired,
  McpServer,
  ResourceTemplate,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

const BYTES = Buffer.from("not really a picture").toString("base64");
const IMAGE = { type: "image", data: BYTES, mimeType: "image/png" };
const codec = createRequestStateCodec({ key: "a key for tests, of more than 32 bytes" });

const text = (words) => ({ type: "text", text: words });
const says = (...content) => ({ content: content.map((item) => (typeof item === "string" ? text(item) : item)) });
const embedded = (uri) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text: "Embedded." } });
const prompt = (...items) => ({ messages: says(...items).content.map((content) => ({ role: "user", content })) });
const form = (properties) => ({ message: "Fill this in.", requestedSchema: { type: "object", properties } });
const sampling = (words) => ({ messages: [{ role: "user", content: text(words) }], maxTokens: 100 });

const ELICIT = { method: "elicitation/create", params: form({ name: { type: "string" } }) };
const SAMPLE = { method: "sampling/createMessage", params: sampling("A greeting?") };
const ROOTS = { method: "roots/list", params: {} };

/** Asks each round's questions in turn. */
const asking =
  (rounds, { withState = false, result = says("Hello, Alice. state-ok") } = {}) =>
  async (_, context) => {
    const { inputResponses = {}, requestState } = context.mcpReq;
    let round = requestState()?.round ?? 0;
    if (Object.keys(rounds[round]).every((key) => inputResponses[key])) round++;
    if (round === rounds.length) return result;
    return inputRequired({
      inputRequests: rounds[round],
      requestState: withState ? await codec.mint({ round }, context) : undefined,
    });
  };

const eliciting =
  (properties) =>
  async (_, { mcpReq }) =>
    says(
      `Elicitation completed: ${JSON.stringify(await mcpReq.send({ method: "elicitation/create", params: form(properties) }))}`,
    );

const thrice =
  (step) =>
  async (_, { mcpReq }) => {
    for (const progress of [0, 50, 100]) await Promise.all([step(mcpReq, progress), delay(20)]);
    return says("Done.");
  };

const titled = [{ const: "a", title: "A" }];
const logging = thrice((request, progress) => request.log("info", `At ${progress}.`));

const RICH_SCHEMA = JSON.parse(`{
  "$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "additionalProperties": false,
  "$defs": { "address": { "$anchor": "addressDef", "type": "object" } },
  "properties": { "address": { "$ref": "#/$defs/address" }, "phone": {}, "email": {} },
  "allOf": [{ "anyOf": [{ "required": ["phone"] }, { "required": ["email"] }] }],
  "if": { "required": ["address"] }, "then": { "required": ["phone"] }, "else": { "required": ["email"] }
}`);

const TOOLS = {
  test_simple_text: () => says("Simple."),
  test_image_content: () => says(IMAGE),
  test_audio_content: () => says({ type: "audio", data: BYTES, mimeType: "audio/wav" }),
  test_embedded_resource: () => says(embedded("test://embedded-resource")),
  test_multiple_content_types: () => says("Several.", IMAGE, embedded("test://mixed-content-resource")),
  test_error_handling: () => ({ ...says("It failed."), isError: true }),
  test_tool_with_logging: logging,
  test_logging_tool: logging,
  test_tool_with_progress: thrice(({ notify, _meta }, progress) =>
    notify({
      method: "notifications/progress",
      params: { progressToken: _meta?.progressToken ?? 0, progress, total: 100 },
    }),
  ),
  test_sampling: async ({ prompt }, { mcpReq }) =>
    says(`LLM response: ${(await mcpReq.requestSampling(sampling(prompt))).content.text}`),
  test_elicitation: eliciting({ username: { type: "string" }, email: { type: "string" } }),
  test_elicitation_sep1034_defaults: eliciting({
    name: { type: "string", default: "John Doe" },
    age: { type: "integer", default: 30 },
    score: { type: "number", default: 95.5 },
    status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
    verified: { type: "boolean", default: true },
  }),
  test_elicitation_sep1330_enums: eliciting({
    untitledSingle: { type: "string", enum: ["a"] },
    titledSingle: { type: "string", oneOf: titled },
    legacyEnum: { type: "string", enum: ["a"], enumNames: ["A"] },
    untitledMulti: { type: "array", items: { type: "string", enum: ["a"] } },
    titledMulti: { type: "array", items: { anyOf: titled } },
  }),
  test_missing_capability: asking([{ greeting: SAMPLE }]),
  test_streaming_elicitation: asking([{ user_name: ELICIT }]),
  test_input_required_result_elicitation: asking([{ user_name: ELICIT }]),
  test_input_required_result_sampling: asking([{ capital_question: SAMPLE }]),
  test_input_required_result_list_roots: asking([{ client_roots: ROOTS }]),
  test_input_required_result_capabilities: asking([{ greeting: SAMPLE }]),
  test_input_required_result_request_state: asking([{ confirm: ELICIT }], { withState: true }),
  test_input_required_result_tampered_state: asking([{ confirm: ELICIT }], { withState: true }),
  test_input_required_result_multi_round: asking([{ step1: ELICIT }, { step2: ELICIT }], { withState: true }),
  test_input_required_result_multiple_inputs: asking([{ user_name: ELICIT, greeting: SAMPLE, client_roots: ROOTS }], {
    withState: true,
  }),
};

export function conformanceServer(notify) {
  const capabilities = { logging: {}, resources: { subscribe: true } };
  const server = new McpServer(
    { name: "fixture", version: "1.0.0" },
    { capabilities, requestState: { verify: codec.verify } },
  );
  const announcing = (kind) => () => notify[kind]() ?? says("Announced.");
  const triggers = {
    test_trigger_tool_change: announcing("toolsChanged"),
    test_trigger_prompt_change: announcing("promptsChanged"),
  };
  for (const [name, run] of Object.entries({ ...TOOLS, ...triggers })) {
    server.registerTool(name, { description: name, inputSchema: z.looseObject({}) }, run);
  }
  const mirrored = z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) });
  server.registerTool("test_region", { description: "Wants a header.", inputSchema: mirrored }, ({ region }) =>
    says(region),
  );
  server.registerTool(
    "json_schema_2020_12_tool",
    { description: "Has a rich schema.", inputSchema: fromJsonSchema(RICH_SCHEMA) },
    () => says("Valid."),
  );

  const about = { description: "For the suite." };
  const holding = (content) => (uri) => ({ contents: [{ uri: uri.href, mimeType: "text/plain", ...content(uri) }] });
  server.registerResource(
    "text",
    "test://static-text",
    about,
    holding(() => ({ text: "Static." })),
  );
  server.registerResource(
    "binary",
    "test://static-binary",
    about,
    holding(() => ({ blob: BYTES })),
  );
  const template = new ResourceTemplate("test://template/{id}/data", { list: undefined });
  server.registerResource(
    "template",
    template,
    about,
    holding((uri) => ({ text: `Data for ${uri}.` })),
  );
  for (const method of ["resources/subscribe", "resources/unsubscribe"])
    server.server.setRequestHandler(method, () => ({}));

  const taking = (shape) => ({ ...about, argsSchema: z.object(shape) });
  const word = () => completable(z.string(), () => ["paris"]);
  server.registerPrompt("test_simple_prompt", about, () => prompt("Simple."));
  server.registerPrompt("test_prompt_with_image", about, () => prompt(IMAGE, "What is this?"));
  server.registerPrompt("test_prompt_with_arguments", taking({ arg1: word(), arg2: word() }), ({ arg1, arg2 }) =>
    prompt(`${arg1} ${arg2}`),
  );
  server.registerPrompt("test_prompt_with_embedded_resource", taking({ resourceUri: z.string() }), ({ resourceUri }) =>
    prompt(embedded(resourceUri)),
  );
  const ask = asking([{ user_context: ELICIT }], { result: prompt("With context.") });
  server.registerPrompt("test_input_required_result_prompt", about, (context) => ask({}, context));
  return server;
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) serveStdio(() => conformanceServer());
