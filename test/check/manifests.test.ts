import { describe, expect, test } from "vitest";
import { mistakesIn, read, testMistakes } from "./support.js";

const tool = (keys) => `tools:\n  get: { class: observe }\n  t: { ${keys} }\n`;
const write = (keys) => tool(`class: adjust, ${keys}`);
const observer = (keys) => tool(`class: observe, ${keys}`);
const ARGS = "args: { properties: { case_id: { type: string } } }";

describe("what a class asks of a manifest", () => {
  testMistakes([
    [tool("description: Pays."), "t", "`class` is missing", "`observe`"],
    [tool("class: write"), "write", "expected `observe`, `annotate`"],
    [tool("class: annotate"), "t", "`t` is a write, so it needs `idempotency`", "[args.order_id]"],
    [tool("class: adjust"), "t", "needs `idempotency`"],
    [tool("class: financial, idempotency: none"), "t", "irreversible, so it needs `misuse`", "in a sentence"],
    [tool("class: destructive, idempotency: none"), "t", "needs `misuse`"],
    [tool('class: destructive, idempotency: none, misuse: " "'), "t", "needs `misuse`"],
    [write("idempotency: none, irreversible: true"), "t", "needs `misuse`"],
    [write("idempotence: none"), "idempotence", "unknown key", "did you mean `idempotency`?"],
    [observer("irreversible: true"), "irreversible", "only observes", "another class"],
    [observer("idempotency: header"), "idempotency", "only observes"],
    [observer("http: DELETE /orders"), "http", "only observes"],
    ["tools:\n  t:\n", "t", "expected a map"],
    ["tools: [a, b]", "[a, b]", "expected a map"],
    ["tools: { __proto__: { class: observe } }", "__proto__", "cannot be used as a name"],
    ['tools: { "": { class: observe } }', '""', "cannot be empty"],
    ["tools: { a*: { class: observe }, ab*: { class: observe } }", "ab*", "never used", "narrower pattern first"],
  ]);

  test("a financial tool that can be undone needs no misuse", () => {
    const { manifests } = read(tool("class: financial, irreversible: false, idempotency: header")).info;
    expect(manifests[1]).toMatchObject({ irreversible: false, idempotency: { kind: "header" } });
  });
});

describe("idempotency", () => {
  testMistakes([
    [write("idempotency: headr"), "headr", "unknown idempotency", "did you mean `header`?"],
    [write("idempotency: case_id"), "case_id", "unknown idempotency", "[args.order_id]"],
    [write("idempotency: true"), "true", "expected text", "[args.order_id]"],
    [write("idempotency: [case_id]"), "case_id", "not under a known root", "`args.case_id`"],
    [write("idempotency: []"), "[]", "must not be empty"],
    [write(`${ARGS}, idempotency: [args.caseid]`), "args.caseid", "has no `args.caseid`", "did you mean `case_id`?"],
    [write("idempotency: [context.now]"), "context.now", "changes between a call and its retry"],
    [write("idempotency: { key: repeat, window: 1h }"), "window", "takes no `window`"],
    [write("idempotency: { key: args.id, window: 24 }"), "24", "expected a duration", "`30m`"],
  ]);

  test("takes fields with a window", () => {
    const { manifests } = read(write("idempotency: { key: [args.id, context.customer], window: 1d 12h }")).info;
    expect(manifests[1].idempotency).toMatchObject({
      fields: [{ name: "args.id" }, { name: "context.customer" }],
      windowMs: 36 * 3_600_000,
    });
  });
});

describe("http", () => {
  testMistakes([
    [observer("http: /orders"), "/orders", "expected a method"],
    [observer("http: GET https://api.example/a"), "GET https://api.example/a", "a path", "setting of the deployment"],
    [observer("http: GET //other.example/a"), "GET //other.example/a", "a path"],
    [observer("http: GET /a/../b"), "GET /a/../b", "a path"],
    [observer('http: "GET /a/{id"'), "GET /a/{id", "a path"],
    [observer(`${ARGS}, http: "GET /a/{caseid}"`), "{caseid}", "has no `args.caseid`", "did you mean `case_id`?"],
  ]);
});

describe("lookups", () => {
  const lookups = (entries) => observer(`lookup: { ${entries} }`);
  const needing = (name, other) => `${name}: { tool: get, args: { id: facts.${other}.id } }`;
  testMistakes([
    [lookups("a: { tool: gets }"), "gets", "has no manifest", "did you mean `get`?"],
    [write("idempotency: none, lookup: { a: { tool: t } }"), "t", "only use an `observe` tool"],
    [lookups("a: { tool: get, args: { id: item } }"), "item", "`item`"],
    [lookups(needing("a", "a")), "a", "need each other: a → a"],
    [lookups([needing("a", "b"), needing("b", "c"), needing("c", "a")]), "a", "need each other: a → b → c → a"],
  ]);

  test("are ordered after the facts that they read", () => {
    const { manifests } = read(lookups([needing("a", "b"), needing("b", "c"), "c: { tool: get }"])).info;
    expect(manifests[1].lookups.map(({ name, needs }) => [name, ...needs])).toEqual([["c"], ["b", "c"], ["a", "b"]]);
  });

  test("a tool may have 64", () => {
    const many = (count) => lookups(Array.from({ length: count }, (_, index) => `f${index}: { tool: get }`));
    expect(mistakesIn(many(64))).toEqual([]);
    expect(mistakesIn(many(65))).toMatchObject([{ message: "a tool can have at most 64 lookups" }]);
  });
});

describe("remember", () => {
  const remembers = (name) => observer(`remember: { ${name}: args.id }`);
  testMistakes([
    ...["tools", "attempted", "running", "plan", "Tools"].map((name) => [remembers(name), name, "kept by the guard"]),
    [observer("remember: { seen: args.id, Seen: args.id }"), "Seen", "only in letter case"],
    [
      `${remembers("orders_seen")}rules: [{ tool: t, action: block, if: "args.id in history.order_seen" }]`,
      "args.id in history.order_seen",
      "nothing is remembered in `history.order_seen`",
      "did you mean `orders_seen`?",
    ],
  ]);

  test("a value from the result waits for success", () => {
    const { manifests } = read(observer("remember: { asked: args.id, found: result.id }")).info;
    expect(manifests[1].remember.map(({ on }) => on)).toEqual(["admission", "success"]);
  });
});

describe("define", () => {
  testMistakes([
    ["define: { args: 1 }", "args", "already has a meaning"],
    ["define: { order-total: 5 }", "order-total", "cannot be the name"],
  ]);

  test("a cycle is shown once", () => {
    expect(mistakesIn("define: { a: b + 1, b: c + 1, c: a + 1 }")).toMatchObject([
      { underlined: "a", message: expect.stringContaining("a → b → c → a") },
    ]);
  });
});
