// Each SDK, with its own mock model, in front of a guard and in front of a gateway.

import { Agent, tool as agentTool, Runner } from "@openai/agents-core";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents-core/testing";
import * as ai6 from "ai";
import { MockLanguageModelV3 } from "ai/test";
import * as ai7 from "ai-7";
import { MockLanguageModelV4 } from "ai-7/test";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { guardAgentTool, guardAiTools } from "../../runtime/agents/index.js";
import { openGuard } from "../../runtime/node/index.js";
import { startGateway, startUpstream } from "../support/gateway.js";
import { policyFrom } from "../support/policy.js";

const POLICY = `
tools:
  refund: { class: financial, misuse: Pays twice., idempotency: [args.case_id] }
rules:
  - { tool: refund, action: block, when: { context.customer: { notEquals: Zoë } } }
  - { tool: refund, action: allow, when: { args.amount: { lte: 500 } } }
  - { tool: refund, action: escalate, approvers: user, when: { args.amount: { lte: 900 } } }
  - { tool: refund, action: block, reason: Refunds stop at 900. }
`;
const schema = z.object({ case_id: z.string(), amount: z.number() });
const context = { session: "chat", customer: "Zoë" };

/** Each takes the calls that the model makes, one a turn, and gives what the model was told of each. */
const SDKS = {
  "AI SDK 6": (...given) => throughAiSdk(ai6, MockLanguageModelV3, ...given),
  "AI SDK 7": (...given) => throughAiSdk(ai7, MockLanguageModelV4, ...given),
  async "OpenAI Agents"(calls, options, execute) {
    const turns = calls.map((args, turn) => [functionCall("refund", args, { callId: `call${turn}` })]);
    const model = new ScriptedModel([...turns, [assistantMessage("Done.")]]);
    const refund = { name: "refund", description: "", parameters: schema };
    const tools = [agentTool({ ...refund, execute: guardAgentTool("refund", options, execute) })];
    const { history } = await new Runner({ tracingDisabled: true }).run(new Agent({ name: "a", model, tools }), "Go.");
    return history.filter(({ type }) => type === "function_call_result").map(({ output }) => output.text);
  },
};

async function throughAiSdk(ai, Model, calls, options, execute) {
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
  const turn = (part, unified) => ({ content: [part], finishReason: { unified }, usage, warnings: [] });
  const turns = calls.map((args, index) =>
    turn(
      { type: "tool-call", toolCallId: `call${index}`, toolName: "refund", input: JSON.stringify(args) },
      "tool-calls",
    ),
  );
  const model = new Model({ doGenerate: async () => turns.shift() ?? turn({ type: "text", text: "Done." }, "stop") });
  const tools = guardAiTools({ refund: ai.tool({ inputSchema: schema, execute }) }, options);
  await ai.generateText({ model, tools, prompt: "Go.", stopWhen: ai.stepCountIs(9) });
  const told = model.doGenerateCalls.at(-1).prompt.filter(({ role }) => role === "tool");
  return told.map(({ content: [{ output }] }) =>
    output.type === "json" ? JSON.stringify(output.value) : output.value,
  );
}

async function localGuard() {
  const guard = await openGuard({ policy: policyFrom(POLICY), state: ":memory:" });
  onTestFinished(() => guard.close());
  return guard;
}

let upstream;
let gateway;

beforeAll(async () => {
  upstream = await startUpstream(({ body }) => `{"id":9007199254740993,"paid":${JSON.parse(body).amount}}`);
  gateway = await startGateway(POLICY, { upstream: [upstream.url] });
});

afterAll(async () => {
  await gateway?.stop();
  upstream?.stop();
});

describe.each(Object.entries(SDKS))("%s", (name, converse) => {
  const refund = (number, amount) => ({ case_id: `${name} ${number}`, amount });
  const calls = [refund(1, 40), refund(1, 40), refund(2, 5000), refund(3, 700), refund(4, 800)];
  const perCall = ({ args }) => (args.amount === 800 ? { confirmedBy: "zoe" } : {});
  const expected = (answer) => [
    answer(40),
    answer(40),
    expect.stringContaining("The policy refused this call (matched). Refunds stop at 900."),
    expect.stringContaining("approval_required"),
    answer(800),
  ];

  test("with a guard, a retry is replayed and a refusal reaches the model", async () => {
    const paid = [];
    const told = await converse(calls, { guard: await localGuard(), context, perCall }, ({ amount }) => {
      paid.push(amount);
      return { paid: amount };
    });
    expect(told).toEqual(expected((amount) => `{"paid":${amount}}`));
    expect(paid).toEqual([40, 800]);
  });

  test("a tool that throws is not run again", async () => {
    let runs = 0;
    const told = await converse(calls.slice(0, 2), { guard: await localGuard(), context }, () => {
      throw new Error(`Timed out on run ${++runs}.`);
    });
    expect([runs, told[1]]).toEqual([1, expect.stringContaining("outcome_unknown")]);
  });

  test("with a gateway, the upstream runs the tool, and its digits reach the model", async () => {
    const before = upstream.requests.length;
    const remote = { url: gateway.url, token: await gateway.token({ role: "host" }) };
    const told = await converse(calls, { gateway: remote, context: { ...context, session: name }, perCall });
    expect(told).toEqual(expected((amount) => `{"id":9007199254740993,"paid":${amount}}`));
    expect(upstream.requests.length - before).toBe(2);
  });
});

test("a streaming tool is settled with its last output", async () => {
  const call = { case_id: "c", amount: 1 };
  const told = await SDKS["AI SDK 6"]([call, call], { guard: await localGuard(), context }, async function* () {
    yield "working";
    yield "paid";
  });
  expect(told).toEqual(["paid", "paid"]);
});

test("a tool that would run elsewhere cannot be wrapped", async () => {
  const options = { guard: await localGuard() };
  expect(() => guardAiTools({ refund: ai6.tool({ inputSchema: schema }) }, options)).toThrow("has no `execute`");
  expect(() => guardAgentTool("refund", options)).toThrow("needs a function");
});

test("a string for arguments is refused, even if it holds JSON", async () => {
  const execute = guardAgentTool("refund", { guard: await localGuard(), context }, () => "ran");
  expect(await execute('{"case_id":"c","amount":1}')).toContain("invalid_call");
});

test("a server that is no gateway is an error, never a result", async () => {
  const execute = guardAgentTool("refund", { gateway: { url: upstream.url, token: "t" } });
  await expect(execute({ amount: 1 })).rejects.toThrow("is not a Remit gateway");
});

test("a result that is not JSON reaches the caller, and settles the call", async () => {
  const cycle = {};
  cycle.request = cycle;
  const execute = guardAgentTool("refund", { guard: await localGuard(), context }, () => cycle);
  expect(await execute({ case_id: "c", amount: 1 })).toBe(cycle);
  expect(await execute({ case_id: "c", amount: 1 })).toBe("The tool ran, but its result cannot be written as JSON.");
});

test("a value that no header can carry is named", async () => {
  const execute = guardAgentTool("refund", { gateway: { url: upstream.url, token: "t" }, confirmedBy: "李明" });
  await expect(execute({ amount: 1 })).rejects.toThrow("remit-confirmed-by can hold only printable ASCII");
});
