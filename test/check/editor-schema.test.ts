import { readdirSync, readFileSync } from "node:fs";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { mistakesIn, rule, when } from "./support.js";

const schema = JSON.parse(readFileSync("dist/policy.schema.json", "utf8"));
const validate = new Ajv({ allowUnionTypes: true }).compile(schema);
const examples = readdirSync("policies", { recursive: true }).filter((name) => /(?<!\.test)\.yaml$/.test(name));

test.each(examples)("editors accept policies/%s", (name) => {
  validate(parse(readFileSync(`policies/${name}`, "utf8"), { merge: true, maxAliasCount: -1 }));
  expect(validate.errors).toBeNull();
});

test.each([
  "rule: []",
  "rules: [{ tool: t }]",
  "rules: [{ tool: t, action: alow }]",
  "tools: { t: { class: write } }",
  "tools: { t: { description: a } }",
  "limits: [{ id: a, tool: t, max: 1, window: soon }]",
  rule("whne: { args.a: 1 }"),
  when("args.a: { startWith: a }"),
  when('any: [{ not: { args.a: { every: { gt: "5" } } } }]'),
])("editors and the compiler both refuse %s", (text) => {
  expect(validate(parse(text))).toBe(false);
  expect(mistakesIn(text)).toHaveLength(1);
});

test("every section explains itself", () => {
  expect(Object.keys(schema.properties).filter((key) => !schema.properties[key].description)).toEqual([]);
});
