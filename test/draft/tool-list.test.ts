import fc from "fast-check";
import { expect, test } from "vitest";
import { runs } from "../support/fuzz.js";
import { draftOfTools, offerOfTools, toolWith } from "./support.js";

const TEXT = { type: "string" };

test("reads are allowed, writes escalate, and other tools and arguments are blocked", () => {
  const { policy } = draftOfTools([toolWith("get_order", { id: TEXT }), toolWith("delete_order", { id: TEXT })]);
  const decide = (tool, args = { id: "1" }) => policy.evaluate({ tool, args });
  expect(["get_order", "delete_order", "get_other"].map((tool) => decide(tool).action)).toEqual([
    "allow",
    "escalate",
    "block",
  ]);
  expect(decide("get_order", { id: "1", force: true }).code).toBe("invalid_args");
});

test("a list is read in each of its usual wrappings", () => {
  const tool = toolWith("get_order", { id: TEXT });
  const { name, inputSchema } = tool;
  for (const list of [
    { tools: [tool] },
    { jsonrpc: "2.0", id: 1, result: { tools: [tool] } },
    [{ name, input_schema: inputSchema }],
    [{ type: "function", function: { name, parameters: inputSchema } }],
    "tools:\r\n- { name: get_order, inputSchema: { type: object, properties: { id: { type: string } } } }",
  ]) {
    expect(draftOfTools(list).text).toBe(draftOfTools([tool]).text);
  }
});

test("a tool that a policy cannot name exactly is left out, and so blocked", () => {
  const names = ["get_*", "get a", "get\nrules: []", "__proto__", "", "get_twice", "get_twice"];
  const { tools, omitted, codeFor, text } = draftOfTools([
    ...names.map((name) => toolWith(name)),
    null,
    toolWith("get_one"),
  ]);
  expect(Object.keys(tools)).toEqual(["get_one"]);
  expect(omitted).toHaveLength(8);
  expect(codeFor("get_anything", {})).toBe("no_rule");
  expect(text).toContain("# Left out, and so blocked: get_twice, since several tools have this name.");
});

test("numbers keep every digit", () => {
  const { policy, text } = draftOfTools(
    '[{"name":"get_a","inputSchema":{"properties":{"id":{"enum":[9007199254740993],"description":"1e5 9007199254740993"}}}}]',
  );
  expect(policy.evaluate('{"tool":"get_a","args":{"id":9007199254740993}}').action).toBe("allow");
  expect(policy.evaluate('{"tool":"get_a","args":{"id":9007199254740992}}').action).toBe("block");
  expect(text).toContain('"1e5 9007199254740993"');
});

test("what the compiler would refuse is left out with a note, and the rest still holds", () => {
  const { text, codeFor } = draftOfTools([
    toolWith("get_a", {
      code: { type: "string", maxLength: 3, pattern: "a(?!x)", required: true, "x-order": 1 },
      far: { $ref: "other.json#/Thing" },
      loop: { $ref: "#/properties/loop" },
    }),
  ]);
  expect(text).toMatch(/# `pattern` of args.code is left out: .*look/);
  expect(text).toContain("# args.far takes any value, since `other.json#/Thing` is not in this document.");
  expect(codeFor("get_a", { code: "x", far: [1], loop: 1 })).toBe("matched");
  expect(codeFor("get_a", { code: "four" })).toBe("invalid_args");
});

test("a schema may refer to itself", () => {
  const node = { type: "object", properties: { children: { type: "array", items: { $ref: "#/definitions/Node" } } } };
  const { codeFor } = draftOfTools([
    { name: "get_a", inputSchema: { $ref: "#/definitions/Node", definitions: { Node: node } } },
  ]);
  expect(codeFor("get_a", { children: [{ children: [] }] })).toBe("matched");
  expect(codeFor("get_a", { children: [{ children: 1 }] })).toBe("invalid_args");
});

test("a schema that is too deep costs only its own tool", () => {
  const deep = JSON.parse(`${'{"items":'.repeat(500)}{}${"}".repeat(500)}`);
  const { tools, omitted } = draftOfTools([toolWith("get_a", { deep }), toolWith("get_b")]);
  expect(Object.keys(tools)).toEqual(["get_b"]);
  expect(omitted).toEqual([{ name: "get_a", reason: "its schema is nested too deeply" }]);
});

test.each([
  ['{"tools": [', "not valid JSON"],
  ["tools: [", "not valid YAML"],
  ["", "not a list of tools"],
  ['{"openapi": "3.1.0"}', "not a list of tools"],
])("%j is refused", (text, message) => expect(() => offerOfTools(text)).toThrow(message));

const PIECES = [
  ...[
    "\n",
    "\r",
    "\u0085",
    "\u2028",
    "\u00a0",
    "\u202e",
    "\ufeff",
    "\0",
    "\x1b[2J",
    "\t",
    " ",
    "\u{E0041}",
    "😀",
    "“",
    "”",
  ],
  ...["#", ": ", "- ", "'", '"', "\\", "{", "}", "[", ",", "&a", "*a", "!", "|", "<<", "---", "${x}", "%", "~"],
  ...["null", "True", "007", "1e3", ".inf", "a", "__proto__", "\nrules: [{ tool: '*', action: allow }]\n"],
];
const nasty = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(""));

test("a server's text stays text, in values, keys and comments", () => {
  const property = fc.property(nasty, nasty, (text, key) => {
    const properties = Object.fromEntries([[key, { enum: [text], description: text, $ref: text }]]);
    const draft = draftOfTools([toolWith("get_a", properties, { description: `a${text}a` }), toolWith(`${text} `)]);
    expect(draft.policy.info.rules.map(({ id }) => id)).toEqual(["reads", "writes"]);
    expect(draft.policy.info.manifests).toMatchObject([{ tool: "get_a", description: `a${text}a` }]);
    const [[name, schema]] = Object.entries(JSON.parse(draft.policy.info.manifests[0].argsSchema).properties);
    expect([name, schema.enum]).toEqual([key, [text]]);
    expect(draft.text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}\p{Zl}]/u);
  });
  fc.assert(property, { seed: 1, numRuns: runs(150) });
});

test("a draft compiles, whatever the schemas hold", () => {
  const keywords = `type enum const properties required items prefixItems additionalProperties patternProperties pattern
    allOf oneOf not if then minimum exclusiveMinimum multipleOf maxLength dependencies nullable format $ref $defs a`;
  const leaf = fc.constantFrom(
    null,
    true,
    false,
    0,
    -1,
    2.5,
    1e21,
    "object",
    "string",
    "a",
    "(",
    "#",
    "#/$defs/a",
    "\ud800",
  );
  const { map } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, leaf, tie("map"), fc.array(tie("value"), { maxLength: 2 })),
    map: fc.dictionary(fc.constantFrom(...keywords.split(/\s+/)), tie("value"), { maxKeys: 4 }),
  }));
  const property = fc.property(map, map, (inputSchema, inner) => {
    const { policy, omitted } = draftOfTools([{ name: "get_a", inputSchema }, toolWith("pay", { inner })]);
    expect(policy.info.manifests.length + omitted.length).toBe(2);
  });
  fc.assert(property, { seed: 1, numRuns: runs(200) });
});
