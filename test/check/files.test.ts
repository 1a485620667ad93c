import { describe, expect, test } from "vitest";
import { readPolicy } from "../../compiler/check/index.js";
import { locate, renderDiagnostics } from "../../compiler/diagnostic.js";
import { MAX_DEPTH } from "../../compiler/parse/document.js";
import { MAX_FILE_LENGTH } from "../../compiler/parse/index.js";
import { policyFrom } from "../support/policy.js";
import { errorFor, mistakesIn, pathOfLast, read, rule, testMistakes, when } from "./support.js";

const CLEAN = `name: café
rules:
  - tool: issue_refund
    action: escalate
    when:
      args.amount: { gt: 500 }
    reason: |
      A person approves.
      Wait for them.
`;

describe("a file as people save it means the same", () => {
  test.each([
    ["with a BOM", `\uFEFF${CLEAN}`],
    ["with CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["with CR", CLEAN.replaceAll("\n", "\r")],
    ["with no last newline", CLEAN.trimEnd()],
    ["with blank lines and markers", `\n\n---\n${CLEAN}\n...\n\n`],
    ["with an empty document after it", `${CLEAN}---\n`],
    ["with tabs after colons", CLEAN.replaceAll(": ", ":\t")],
    ["indented as a whole", CLEAN.replace(/^/gm, "    ")],
  ])("%s", (_, text) => {
    expect(readPolicy(pathOfLast({ "policy.yaml": text })).info.hash).toBe(read(CLEAN).info.hash);
  });

  test("with Remit's own words in any letter case", () => {
    const text = `
      tools: { t: { class: Financial, misuse: x, idempotency: NONE }, u: { class: ADJUST, idempotency: { key: Header } } }
      rules: [{ class: [FINANCIAL], action: Escalate, approvers: User }]
      cooldown: { classes: Financial, on: [Model] }`;
    expect(read(text).info).toEqual(read(text.toLowerCase()).info);
  });

  test("as JSON, indented with tabs", () => {
    const json = JSON.stringify({ rules: [{ tool: "t", action: "allow", when: { "args.a": 1 } }] }, null, "\t");
    expect(read(json).info.hash).toBe(read(when("args.a: 1")).info.hash);
  });
});

describe("a file that cannot be read says why", () => {
  testMistakes([
    [{ "p.yaml": Buffer.from(`\uFEFF${CLEAN}`, "utf16le") }, "", "is not UTF-8 text", "save it as UTF-8"],
    [{ "p.yaml": Buffer.from(rule("id: a"), "utf16le") }, "", "is not UTF-8 text", "save it as UTF-8"],
    [{ "p.yaml": Buffer.from(CLEAN, "latin1") }, "", "is not UTF-8 text"],
    [`\n\`\`\`yaml\n${CLEAN}\`\`\`\n`, "```", "Markdown code fence", "remove it"],
    ["", "", "is empty", "`rules: []`"],
    ["# Nothing yet\n", "", "is empty"],
    ["rules: []\n---\nname: b\n", "name: b", "one YAML document"],
    ["rules:\n\t- { tool: t, action: allow }\n", "", "tabs", "indent with spaces"],
    ["rules:\n\u00A0\u00A0- tool: t\n", "\u00A0\u00A0- tool", "no-break space", "ordinary spaces"],
    [when("args.country: “NO”"), "“NO”", "curly quotes", "straight quotes"],
    ["rules:\n  - tool: t\n    action: allow\n    if: !has(args.a)\n", "!has(args.a)", "not valid YAML", "in quotes"],
    ["rules:\n  - tool: t\n    action: allow\n    if: ! has(args.a)\n", "has(args.a)", "drops the `!`", "in quotes"],
    [`%YAML 1.1\n---\n${when("args.country: NO")}`, "%YAML 1.1", "YAML 1.2"],
    [rule('reason: "\\uD800"'), "\\uD800", "surrogate"],
    ["rules: []\n[a]: 1", "[a]", "a key must be plain text"],
  ]);

  test("a missing file", () => {
    expect(() => readPolicy("no-such-policy.yaml")).toThrow("cannot read `no-such-policy.yaml`: there is no such file");
  });
});

describe("anchors", () => {
  test("work, with merge keys", () => {
    const policy = policyFrom(`
      rules:
        - &small { tool: refund, action: allow, when: &cap { args.amount: { lte: 5 } } }
        - { <<: *small, tool: credit }
        - { tool: gift, action: escalate, when: *cap }`);
    const action = (tool, amount) => policy.evaluate({ tool, args: { amount } }).action;
    expect([action("credit", 5), action("credit", 6), action("gift", 5)]).toEqual(["allow", "block", "escalate"]);
  });

  testMistakes([
    ["metadata: &a { b: *a }", "*a", "inside its own anchor"],
    [rule("<<: 5"), "5", "merges maps"],
    [`${rule("when: &w { args.a: { gtt: 1 } }")}  - { tool: u, action: block, when: *w }`, "gtt", "unknown test"],
  ]);

  test("cannot blow a few lines up into billions of values", () => {
    const levels = Array.from(
      { length: 12 },
      (_, level) => `  a${level + 1}: &a${level + 1} [${`*a${level}, `.repeat(9)}]`,
    );
    expect(mistakesIn(`metadata:\n  a0: &a0 x\n${levels.join("\n")}`)).toMatchObject([
      { message: "aliases make this document too large" },
    ]);
  });

  test("cannot get round the limit on nesting", () => {
    const levels = Array.from({ length: 200 }, (_, level) => `  a${level + 1}: &a${level + 1} [*a${level}]`);
    expect(mistakesIn(`metadata:\n  a0: &a0 x\n${levels.join("\n")}`)).toMatchObject([
      { message: "this is nested more than 128 levels deep" },
    ]);
  });
});

describe("limits", () => {
  const negated = (times) => when(`${"not: { ".repeat(times)}args.a: 1${" }".repeat(times)}`);

  test("nesting, on both sides", () => {
    expect(policyFrom(negated(MAX_DEPTH - 4)).evaluate({ tool: "t", args: { a: 1 } }).action).toBe("allow");
    expect(mistakesIn(negated(MAX_DEPTH - 3))).toMatchObject([{ message: "this is nested more than 128 levels deep" }]);
  });

  test.each([
    ["lists", `metadata: ${"[".repeat(1_000_000)}`],
    ["maps", negated(100_000)],
    ["block lists", "- ".repeat(500_000)],
  ])("nesting far past the limit, of %s", (_, text) => {
    expect(mistakesIn(text)).toMatchObject([{ message: "this is nested more than 128 levels deep" }]);
  });

  test("size, on both sides", () => {
    const padded = (length) => "rules: [] #".padEnd(length, "x");
    expect(mistakesIn(padded(MAX_FILE_LENGTH))).toEqual([]);
    expect(mistakesIn(padded(MAX_FILE_LENGTH + 1))).toMatchObject([{ message: expect.stringContaining("over 8 MiB") }]);
    expect(mistakesIn({ "p.yaml": padded(MAX_FILE_LENGTH + 1) })).toMatchObject([
      { message: expect.stringContaining("over 8 MiB") },
    ]);
  });
});

describe("diagnostics", () => {
  test("show the file, line, column, source and help", () => {
    const text =
      "rules:\r\n  - tool: t\r\n    action: allow\r\n    when:\r\n      args.query: { startWith: SELECT }\r\n";
    expect(errorFor(text).message).toBe(
      [
        "error: unknown test `startWith`",
        "  policy.yaml:5:21",
        "   5 |       args.query: { startWith: SELECT }",
        "     |                     ^^^^^^^^^",
        "  help: did you mean `startsWith`?",
      ].join("\n"),
    );
  });

  test("cover every mistake in one run, in the order of the text", () => {
    const text = `
      limits: [{ id: a, tool: t, max: 5, window: soon }]
      tools:
        pay: { class: adjust, args: { type: objct } }
      rules:
        - { id: a, tool: t, action: alow, when: { amount: 007 } }
        - { id: a, tool: t, action: block, action: block, if: contxt.a }
        - { tool: t, action: block, when: { args.a: { matches: "(", startWith: a } } }
      nevr: []`;
    expect(mistakesIn(text).map(({ underlined }) => underlined)).toEqual(
      "soon pay objct alow amount 007 a action contxt ( startWith nevr".split(" "),
    );
  });

  test("cover every rule of a long policy", () => {
    const { diagnostics } = errorFor(`rules:\n${"  - { tool: t, action: alow }\n".repeat(2000)}`);
    expect(diagnostics.map(({ span }) => locate(span).line)).toEqual(Array.from({ length: 2000 }, (_, at) => at + 2));
  });

  test("cut a long line, and keep the policy's text from steering the terminal", () => {
    const { diagnostics } = errorFor(`{ name: ${"x".repeat(5000)}, "\\e[2J${"y".repeat(5000)}": 1 }`);
    const text = renderDiagnostics(diagnostics);
    expect(text).not.toContain("\x1b");
    expect(text.length).toBeLessThan(1200);
  });
});
