import { describe, expect, test } from "vitest";
import { locate } from "../../compiler/diagnostic.js";
import { toolWith } from "./support.js";

const split = (values) => values.split(" | ");

// A schema for the argument `v`, JSON texts that fit it, and some that do not.
test.each([
  ["{ type: string }", '"" | "1"', "1 | null | []"],
  ["{ type: integer }", "1 | -0 | 1.0 | 1e2 | 1.5e1 | 9007199254740993", '1.5 | 1e-1 | 1.0000000000000000001 | "1"'],
  ["{ type: [boolean, null] }", "true | false | null", '0 | "true"'],
  ["{ type: number, nullable: true }", "null | 0.5", "{}"],
  [
    "{ enum: [a, 1.50, true, null, [1], { k: 2 }] }",
    '"\\u0061" | 15e-1 | true | null | [1.0] | {"k":2}',
    '"A" | 1 | false | [1,1] | {"k":2,"l":1} | {}',
  ],
  ["{ const: 9007199254740993 }", "9007199254740993", "9007199254740992"],
  ["{ minimum: 1, exclusiveMaximum: 500 }", '1 | 499.99999999999999999 | "x"', "0.99999999999999999999 | 500 | 5e2"],
  ["{ exclusiveMinimum: 0, maximum: 500 }", "1e-400 | 500.0", "0 | -0 | 500.00000000000000001"],
  ["{ minimum: 0, exclusiveMinimum: true }", "1", "0"],
  ["{ multipleOf: 0.01 }", "0.07 | 19.99 | -3 | 0 | 1e999", "0.001 | 19.991"],
  ["{ multipleOf: 30 }", "90 | 3e5", "45 | 1e5 | 3"],
  ["{ minLength: 2, maxLength: 3 }", '"ab" | "😀😀😀" | "\\n\\n\\n"', '"😀" | "\\ud83d\\ude00" | "abcd"'],
  ["{ pattern: '^W\\d+$' }", '"W12" | "\\u00571"', '"W12\\n" | "w1"'],
  ["{ pattern: '^[\\w\\-\\_\\@]+\\:$' }", '"a-b_@:"', '"a b:"'],
  ["{ pattern: '^(?!^[-+.]*$)[+-]?0*\\d*\\.?\\d*$' }", '"1.50" | "-.5" | 7', '"" | "-." | "1x"'],
  ["{ pattern: '^(?=.{2,3}$)(?!a|b)(?!.*\\.\\.)[a-z.]+$' }", '"cd" | "c.a"', '"c" | "cdef" | "bc" | "c.." | "c1"'],
  ["{ pattern: '^(?P<name>[\\w-.]+)\\d-$', errorMessage: no }", '"a-b.c1-"', '"a,1-" | "a1"'],
  ["{ format: date }", '"2028-02-29" | "2000-02-29"', '"2027-02-29" | "2100-02-29" | "2027-04-31"'],
  ["{ format: date-time }", '"2027-01-02T03:04:05.6+01:00"', '"2027-01-02T03:04:05" | "2027-01-02"'],
  ["{ format: time }", '"23:59:59Z"', '"24:00:00Z"'],
  ["{ format: email }", '"a.b+c@acme.example"', '"a@b.example, c@d.example" | "a"'],
  ["{ format: uuid }", '"123e4567-e89b-12d3-a456-426614174000"', '"123e4567"'],
  ["{ format: ipv4 }", '"192.0.2.7"', '"192.0.2.07" | "256.0.0.1"'],
  ["{ format: hostname }", '"a-b.example"', '"-a.example"'],
  ["{ format: uri }", '"https://acme.example/a"', '"/a" | "https://a b"'],
  ["{ format: int32 }", "2147483647 | -2147483648", "2147483648"],
  ["{ format: colour, description: x, x-note: 1, default: 3 }", '"any"', ""],
  ["{ items: { type: number }, minItems: 1, maxItems: 2 }", "[1] | [1,2]", '[] | [1,2,3] | [1,"2"]'],
  ["{ prefixItems: [{ type: string }], items: false }", '[] | ["a"]', '[1] | ["a",1]'],
  ["{ items: [{ type: string }], additionalItems: { type: number } }", '["a",1]', '["a","b"]'],
  ["{ contains: { const: 1 }, minContains: 2, maxContains: 3 }", "[1,0,1]", "[1] | [1,1,1,1]"],
  [
    "{ uniqueItems: true }",
    '[] | [1,"1",[1],true]',
    '[1,1.0] | ["a","\\u0061"] | [{"a":1,"b":2},{"b":2,"a":1}] | [0,-0]',
  ],
  [
    "{ required: [a], minProperties: 2, maxProperties: 2 }",
    '{"a":null,"b":1}',
    '{"a":1} | {"b":1,"c":1} | {"a":1,"b":1,"c":1}',
  ],
  ["{ patternProperties: { '^x-': { type: string } } }", '{"x-a":"b"}', '{"x-a":1} | {"y":"b"}'],
  ["{ additionalProperties: { type: number } }", '{"a":1}', '{"a":"1"}'],
  ["{ propertyNames: { maxLength: 1 } }", '{"é":1}', '{"ab":1}'],
  ["{ dependentRequired: { a: [b] } }", '{"b":1} | {"a":1,"b":1} | 1', '{"a":1}'],
  ["{ dependentSchemas: { a: { maxProperties: 1 } } }", '{"a":1} | {"b":1,"c":1}', '{"a":1,"b":1}'],
  ["{ allOf: [{ minimum: 1 }, { maximum: 2 }] }", "1", "0 | 3"],
  ["{ anyOf: [{ type: string }, { minimum: 1 }] }", '"a" | 1', "0"],
  ["{ oneOf: [{ type: integer }, { minimum: 2 }] }", "1 | 2.5", "3 | 1.5"],
  ["{ not: { type: string } }", "1", '"a"'],
  ["{ if: { minimum: 10 }, then: { multipleOf: 10 }, else: { const: 1 } }", "20 | 1", "15 | 2"],
  ["{ type: array, items: { $ref: '#/properties/v' } }", "[[],[[]]]", "[[1]]"],
])("%s", (schema, fitting, others) => {
  const decide = toolWith(`{ properties: { v: ${schema} } }`);
  for (const value of split(fitting)) expect(decide(`{"v":${value}}`).code, value).toBe("matched");
  for (const value of split(others).filter(Boolean)) expect(decide(`{"v":${value}}`).code, value).toBe("invalid_args");
});

describe("arguments are closed", () => {
  const either = "{ anyOf: [{ properties: { a: { type: number } } }, { properties: { b: {} }, required: [b] }] }";
  test.each([
    ["{ type: object }", "{}", '{"a":1}'],
    ["{ properties: { a: {} } }", '{"a":{"free":1}}', '{"b":1} | {"A":1} | {"__proto__":1}'],
    ["{ properties: { a: { properties: { b: {} } } } }", '{"a":{"b":1}}', '{"a":{"c":1}}'],
    ["{ properties: { a: { type: number } }, additionalProperties: true }", '{"b":1}', '{"A":"x"}'],
    ["{ allOf: [{ properties: { a: {} } }, { properties: { b: {} } }] }", '{"a":1,"b":1}', '{"a":1,"c":1}'],
    [either, '{"a":1} | {"a":1,"b":1}', '{"c":1} | {"a":"x","b":1}'],
    ["{ $ref: '#/$defs/a', $defs: { a: { properties: { a: {} } } } }", '{"a":1}', '{"b":1}'],
    ["{ $ref: '#/$defs/a', $defs: { a: { additionalProperties: true } } }", '{"b":1}', ""],
    ["{ properties: { a: {}, b: {} }, not: { required: [a, b] } }", '{"a":1}', '{"a":1,"b":1} | {"c":1}'],
    ["{ properties: { a: {} }, if: { required: [a] }, then: { properties: { b: {} } } }", '{"a":1,"b":1}', '{"b":1}'],
  ])("%s", (schema, fitting, others) => {
    const decide = toolWith(schema);
    for (const args of split(fitting)) expect(decide(args).code, args).toBe("matched");
    for (const args of split(others).filter(Boolean)) expect(decide(args).code, args).toBe("invalid_args");
  });

  test("absent arguments are an empty object", () => {
    expect(toolWith({ properties: { a: {} } })(undefined).code).toBe("matched");
    expect(toolWith({ required: ["a"] })(undefined)).toMatchObject({ code: "invalid_args", field: "args.a" });
  });
});

describe("a refusal names the field, and says what would fit", () => {
  const payment = (kind, member) => ({
    required: ["kind", member],
    properties: { kind: { const: kind }, [member]: { type: "string" } },
  });
  const decide = toolWith({
    required: ["id"],
    properties: {
      id: { type: "string" },
      "unit price": { exclusiveMinimum: 0 },
      lines: { items: { required: ["sku"], properties: { sku: { enum: ["a", "b"] } } }, uniqueItems: true },
      pay: { oneOf: [payment("card", "token"), payment("bank", "iban")] },
      note: { anyOf: [{ type: "string" }, { type: "null" }] },
    },
  });
  test.each([
    [{ id: undefined }, "args.id", "is required."],
    [{ id: 7 }, "args.id", "must be text."],
    [{ "unit price": 0 }, 'args["unit price"]', "must be more than 0."],
    [{ lines: [{ sku: "a" }, { sku: "secret" }] }, "args.lines[1].sku", 'must be one of "a", "b".'],
    [{ lines: [{ sku: "a" }, {}] }, "args.lines[1].sku", "is required."],
    [
      { lines: [{ sku: "a" }, { sku: "a" }] },
      "args.lines[1]",
      "repeats an earlier item, and the items must all differ.",
    ],
    [{ pay: { kind: "bank" } }, "args.pay.iban", "is required."],
    [{ pay: { iban: 1, kind: "bank" } }, "args.pay.iban", "must be text."],
    [{ pay: { token: "x", kind: "bank" } }, "args.pay.iban", "is required."],
    [
      { pay: { kind: "cash" } },
      "args.pay",
      'must fit exactly one of these: an object with kind "card", token; an object with kind "bank", iban.',
    ],
    [{ note: 1 }, "args.note", "must fit one of these: text; null."],
    [
      { force: true },
      "args.force",
      "is not something that this tool takes. Here it takes id, unit price, lines, pay, note.",
    ],
    [{ ID: "x" }, "args.ID", "differs only in letter case from a name that this tool takes. Use the tool's spelling."],
  ])("%j", (args, field, reason) => {
    const expected = { action: "block", rule: null, code: "invalid_args", field, reason: `${field} ${reason}` };
    expect(decide({ id: "x", ...args })).toEqual(expected);
    expect(decide(JSON.stringify({ id: "x", ...args }))).toEqual(expected);
  });

  test("a long key is cut short", () => expect(decide({ ["é".repeat(9999)]: 1 }).reason.length).toBeLessThan(200));
});

test.each([
  ["{ unevaluatedProperties: false }", "unevaluatedProperties", "is not supported"],
  ["{ properties: { a: { $dynamicRef: x } } }", "$dynamicRef", "is not supported"],
  ["{ properties: { a: { maxLenght: 1 } } }", "maxLenght", "did you mean `maxLength`"],
  ["{ amount: { type: number } }", "amount", "goes under `properties`"],
  ["{ properties: { a: { type: int } } }", "int }", "did you mean `integer`"],
  ["{ properties: { a: { required: true } } }", "true", "list of names"],
  ["{ properties: { a: { pattern: '(?=a)' } } }", "(?=a)", "look"],
  ["{ properties: { a: { multipleOf: 0 } } }", "0 }", "more than 0"],
  ["{ properties: { a: { minLength: -1 } } }", "-1", "whole number"],
  ["{ $ref: 'https://acme.example/a.json' }", "https", "within this tool"],
  ["{ $ref: '#/$defs/bb', $defs: { b: {} } }", "#/", "there is no `bb`"],
  ["{ anyOf: [{ $ref: '#' }] }", "{ anyOf", "circle"],
  ["{ properties: { a: { $id: a, $defs: { b: {} }, $ref: '#/$defs/b' } }, $defs: { b: false } }", "$id", "`$id`"],
  ["{ type: array }", "array", "are an object"],
])("%s is a mistake", async (schema, place, message) => {
  const error = await Promise.resolve(schema)
    .then(toolWith)
    .catch((thrown) => thrown);
  expect(error.message).toContain(message);
  expect(locate(error.diagnostics[0].span)).toMatchObject({
    line: 4,
    column: "    args: ".length + 1 + schema.indexOf(place),
  });
});

describe("work is bounded", () => {
  const nested = (depth, inside) => `{"v":${"[".repeat(depth)}${inside}${"]".repeat(depth)}}`;
  const list = { type: "array", items: { $ref: "#/properties/v" } };

  test("a recursive schema is followed as deep as a call can go", () => {
    expect(toolWith({ properties: { v: { anyOf: [list, { const: 1 }] } } })(nested(61, 1)).code).toBe("matched");
  });

  test("alternatives that double at each level are refused, even under `not`", () => {
    const v = { anyOf: [list, { ...list, maxItems: 9 }] };
    const decide = toolWith({ properties: { v, w: { not: { $ref: "#/properties/v" } } } });
    expect(decide(nested(8, "")).code).toBe("matched");
    expect(decide(nested(60, 1)).reason).toContain("too long");
    expect(decide(nested(60, 1).replace("v", "w")).reason).toContain("too long");
  });

  test("large honest arguments are not", () => {
    const row = (kind) => ({
      properties: { kind: { const: kind }, id: { type: "integer" }, text: { pattern: "^x+$" } },
    });
    const decide = toolWith({
      properties: { rows: { uniqueItems: true, items: { oneOf: [..."abcdefgh"].map(row) } } },
    });
    const rows = Array.from({ length: 90_000 }, (_, id) => ({ id, text: "xxxx", kind: "h" }));
    expect(decide({ rows }).code).toBe("matched");
    expect(decide({ rows: [{ kind: "h", text: "x".repeat(4_000_000) }] }).code).toBe("matched");
  });
});
