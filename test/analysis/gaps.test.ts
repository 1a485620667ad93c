import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { reviewPolicy } from "../../compiler/analysis/index.js";
import { readPolicy } from "../../compiler/check/index.js";
import { folderWith, ROOT } from "../support/cli.js";
import { review, rules, tools } from "./support.js";

const messages = (policy) => review(policy).gaps.map(({ message }) => message);
const amount = (tests) => ({ "args.amount": tests });

describe("dead rules", () => {
  test("a rule is covered by several earlier rules together, and only those are named", () => {
    const policy = rules(
      ["allow", amount({ lte: 100 })],
      ["block", { "args.note": "x" }],
      ["escalate", amount({ gt: 100, lte: 900 })],
      ["allow", amount({ gte: 50, lte: 500 })],
    );
    expect(messages({ rules: policy })).toEqual([
      "rule `allow4` can never decide: rules `allow1` and `escalate3` between them take every call that it matches",
    ]);
  });

  test("a gap of one value keeps it alive", () => {
    const policy = rules(
      ["allow", amount({ lt: 100 })],
      ["escalate", amount({ gt: 100 })],
      ["allow", amount({ gte: 50 })],
    );
    expect(messages({ rules: policy })).toEqual([]);
  });

  test("a block rule under a wider allow rule is left only the calls that it cannot judge", () => {
    const [gap] = review({
      rules: rules(["allow", { "args.id": { startsWith: "a" } }], ["block", { "args.id": { matches: "^ab+c" } }]),
    }).gaps;
    expect(gap.message).toBe("rule `block2` can never match: rule `allow1` takes every call that it matches");
    expect(gap.help).toContain("blocks only calls that it cannot judge");
  });

  test("a rule over a pattern lives while one tool is left to it", () => {
    const policy = (first) => [
      { id: "a", tool: first, action: "allow" },
      { id: "b", tool: "get_*", action: "block" },
    ];
    expect(messages({ rules: policy("get_user") })).toEqual([]);
    expect(messages({ rules: policy("g*") })).toEqual([expect.stringContaining("rule `a` takes")]);
  });

  test("the schema, or the lack of a tool, can rule a rule out", () => {
    const manifests = tools({ properties: { kind: { enum: ["card", "cash"] } } });
    const policy = [...rules(["allow", { "args.kind": "crad" }]), { id: "c", class: "observe", action: "allow" }];
    expect(messages({ tools: manifests, rules: [...policy, { class: "destructive", action: "block" }] })).toEqual([
      "rule `allow1` can never decide: no call that fits the tool's schema passes its tests",
      "rule `c` can never decide: no tool has its name and class",
    ]);
  });

  test("a layer's rule that tries to loosen its base is dead, and one that tightens it kills nothing", () => {
    const base = rules(
      ["block", amount({ gt: 900 })],
      ["allow", amount({ lte: 500 })],
      ["allow", amount({ equals: 555 })],
    );
    const team = [
      { id: "large", tool: "t", action: "allow", when: amount({ gt: 1000 }) },
      { id: "medium", tool: "t", action: "allow", when: amount({ gt: 600, lt: 700 }) },
      { id: "rest", tool: "t", action: "block" },
    ];
    const folder = folderWith({
      "base.yaml": JSON.stringify({ rules: base }),
      "team.yaml": JSON.stringify({ extends: ["./base.yaml"], rules: team }),
    });
    expect(reviewPolicy(readPolicy(join(folder, "team.yaml"))).gaps.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^rule `large` can never decide/),
      "rule `medium` can never decide: a base layer allows none of its calls",
    ]);
  });
});

describe("contradictions", () => {
  test.each([
    { gt: 10, lt: 5 },
    { gt: 5, startsWith: "5" },
    { startsWith: "a", matches: "^\\d" },
    { length: { gt: 1, lt: 2 } },
    { every: { gt: 5 }, some: { lt: 5 } },
    { exists: false, equals: 1 },
  ])("%j is reported once, at its field", (tests) => {
    const { gaps } = review({ rules: rules(["allow", amount(tests)]) });
    expect(gaps.map(({ kind, span }) => [kind, span.file.text.slice(span.start, span.end)])).toEqual([
      ["contradiction", "args.amount"],
    ]);
  });

  test("also in one branch of a living rule, and across conditions", () => {
    const branch = { any: [amount({ gt: 2, lt: 1 }), amount(7)] };
    expect(messages({ rules: rules(["allow", branch], ["block", { all: [amount(1), amount(2)] }]) })).toEqual([
      "the tests on `args.amount` contradict each other: no value passes them all",
      "rule `block2` can never match: its tests contradict each other",
    ]);
  });
});

describe("fields that the schema lacks", () => {
  const properties = { amount: {}, user: { properties: { id: {} } } };

  test("in rules, limits and promises, with the likely slip", () => {
    const { gaps } = review({
      tools: tools({ properties }),
      rules: rules(["block", { "args.user.di": 1 }], ["allow", { "args.user.id": 1 }]),
      limits: [{ id: "l", tool: "t", sum: "args.total", max: 5 }],
      never: [{ tool: "t", when: { "args.amont": 1 } }],
    });
    expect(gaps.map(({ message, help }) => [message, help])).toEqual([
      ["the schema of `t` has no `args.user.di`", "did you mean `id`?"],
      ["the schema of `t` has no `args.total`", expect.any(String)],
      ["the schema of `t` has no `args.amont`", "did you mean `amount`?"],
    ]);
  });

  test("an open schema, or a rule for every tool, is held only to likely slips", () => {
    const open = tools({ properties, additionalProperties: true });
    expect(
      messages({ tools: open, rules: rules(["block", { "args.force": true }], ["block", { "args.amout": 1 }]) }),
    ).toHaveLength(1);
    expect(
      messages({ tools: tools({ properties }), rules: rules(["block", { "args.force": true }, { tool: "*" }]) }),
    ).toEqual([]);
  });

  test.each([
    [{ rules: [{ tool: "isue_refund", action: "block" }] }, "rule `rule-1` is about `isue_refund`"],
    [{ rules: [{ tool: "*", after: "isue_refund", action: "block" }] }, "rule `rule-1` comes after `isue_refund`"],
    [{ limits: [{ id: "l", tool: "isue_refund", max: 1 }] }, "limit `l` is about `isue_refund`"],
  ])("a misspelt tool switches off a refusal or a limit: %j", (keys, start) => {
    const { gaps } = review({ tools: { issue_refund: { class: "observe" } }, ...keys });
    expect(gaps).toMatchObject([{ message: expect.stringContaining(start), help: "did you mean `issue_refund`?" }]);
  });

  test("a misspelt field under `redact` leaves the value in the trace", () => {
    const policy = { tools: tools({ properties: { card_number: {} } }), redact: ["args.card_numbr", "args.iban"] };
    expect(review(policy).gaps).toMatchObject([{ kind: "unknown field", help: "did you mean `card_number`?" }]);
  });

  test.each([
    [
      { never: [{ id: "p", class: "financial" }] },
      ["promise `p` has nothing to prove: no tool has the class `financial`"],
    ],
    [
      { never: [{ id: "p", tool: "pay", class: "observe" }] },
      ["promise `p` has nothing to prove: none of its tools has the class `observe`"],
    ],
    [{ limits: [{ id: "l", class: "adjust", max: 1 }] }, ["limit `l` counts nothing: no tool has the class `adjust`"]],
    [{ never: [{ id: "p", tool: "get_key", class: ["observe", "financial"] }] }, []],
  ])("a class with no tools leaves nothing to check: %j", (keys, expected) => {
    const policy = { tools: { "get_*": { class: "observe" } }, rules: [{ tool: "pay", action: "allow" }], ...keys };
    expect(messages(policy)).toEqual(expected);
  });

  test("a promise about a misspelt tool is kept for the wrong reason", () => {
    const policy = { rules: [{ tool: "issue_refund", action: "allow" }], never: [{ id: "p", tool: "isue_refund" }] };
    expect(review(policy).gaps).toMatchObject([{ kind: "unknown tool", help: "did you mean `issue_refund`?" }]);
  });
});

describe("irreversible tools", () => {
  const refund = (maximum) =>
    tools(
      { properties: { amount: { type: "number", maximum }, currency: {} } },
      { class: "financial", misuse: "Pays." },
    );
  const remove = tools(undefined, { class: "destructive", misuse: "Deletes." });
  const limit = (when) => [{ id: "l", tool: "t", max: 5, when }];

  test.each([
    [true, { tools: refund(), rules: rules(["allow"]) }],
    [true, { tools: refund(), rules: rules(["allow", { "args.currency": "EUR" }]) }],
    [true, { tools: refund(), rules: rules(["allow", amount({ gt: 0 })]) }],
    [true, { tools: refund(), rules: rules(["allow"]), limits: limit({ "args.currency": "EUR" }) }],
    [true, { tools: refund(), rules: rules(["escalate", undefined, { earn: { after: 5, rejectedBelow: "1%" } }]) }],
    [true, { tools: remove, rules: rules(["allow", { "context.verified": true }]) }],
    [false, { tools: refund(), rules: rules(["allow", amount({ lte: 500 })]) }],
    [false, { tools: refund(), rules: rules(["escalate", amount({ gt: 500 })], ["allow"]) }],
    [false, { tools: refund(500), rules: rules(["allow"]) }],
    [false, { tools: refund(), rules: rules(["allow"]), limits: limit() }],
    [false, { tools: refund(), rules: rules(["allow", undefined, { if: "args.amount <= facts.order.total" }]) }],
    [false, { tools: remove, rules: rules(["allow", { "args.id": { startsWith: "tmp-" } }]) }],
    [false, { tools: remove, rules: rules(["escalate"]) }],
    [false, { tools: tools(), rules: rules(["allow"]) }],
  ])("case %# is unbounded: %s", (isUnbounded, policy) => {
    expect(review(policy).gaps.map(({ kind }) => kind)).toEqual(isUnbounded ? ["unbounded"] : []);
  });
});

describe("plain text", () => {
  test.each([
    ["args.command", { matches: "\\brm\\s+-rf" }, "args.command: { command: rm -rf }"],
    ["args.cmd", { not: { startsWith: "git push" } }, "args.cmd: { command: git push }"],
    ["args.cmd", { contains: ";" }, "args.cmd: { command: git push }"],
    ["args.query", { startsWith: "SELECT" }, "args.query: { sql: read }"],
    ["args.sql", { contains: "DROP TABLE" }, "args.sql: { sql: drop }"],
    ["args.file_path", { startsWith: "src/" }, 'args.file_path: { glob: "src/**" }'],
    ["args.paths", { every: { endsWith: ".env" } }, 'args.paths: { glob: "*.env" }'],
    ["args.callbackUrl", { contains: "shop.example" }, "args.callbackUrl: { host: shop.example }"],
    ["args.target", { startsWith: "https://shop.example/api/" }, 'args.target: { url: "https://shop.example/api/**" }'],
  ])("%s %j is shown a better test, which compiles", (field, tests, better) => {
    const { gaps } = review({ rules: rules(["allow", { [field]: tests }]) });
    expect(gaps).toMatchObject([{ kind: "plain text", help: expect.stringContaining(`write \`${better}\``) }]);
    expect(messages(`rules: [{ tool: t, action: allow, when: { ${better} } }]`)).toEqual([]);
  });

  test.each([
    ["args.query", { contains: "password" }],
    ["args.command", { equals: "npm test" }],
    ["args.profile", { startsWith: "a" }],
    ["args.sql", { sql: "read", not: { contains: "salary" } }],
  ])("%s %j is let be", (field, tests) => {
    expect(messages({ rules: rules(["allow", { [field]: tests }]) })).toEqual([]);
  });
});

const examples = readdirSync(join(ROOT, "policies"), { recursive: true }).filter((file) =>
  /(?<!\.test)\.yaml$/.test(file),
);

test.each(examples)("the example %s has no gaps, and proves its promises", (file) => {
  const { promises, gaps } = reviewPolicy(readPolicy(join(ROOT, "policies", file)));
  expect(gaps.map(({ message }) => message)).toEqual([]);
  expect([...new Set(promises.map(({ status }) => status))]).toEqual(["proved"]);
});

test("a breaker that watches only reads, or sums a field that no write has, is pointed out", () => {
  const args = { type: "object", properties: { amount: { type: "number" } } };
  const withBreaker = (breaker) =>
    messages({
      tools: { look: { class: "observe" }, pay: { class: "adjust", idempotency: "none", args } },
      rules: [{ tool: "*", action: "allow" }],
      breakers: [{ id: "b", window: "5m", ...breaker }],
    });
  expect(withBreaker({ tool: "*", sum: "args.amount", max: 5 })).toEqual([]);
  expect(withBreaker({ tool: "look", errorRate: "5%" })).toEqual([expect.stringContaining("can never trip")]);
  expect(withBreaker({ tool: "pay", sum: "args.amonut", max: 5 })).toEqual([expect.stringContaining("amonut")]);
});
