import Ajv from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { samplesOf } from "../support/fuzz.js";
import { policyFrom } from "../support/policy.js";

const name = fc.constantFrom("a", "b", "c", "é");
const count = fc.nat(3);
const number = fc.constantFrom(-1, 0, 0.5, 1, 1.5, 2, 3, 10, 1e15);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(number, fc.constantFrom(null, true, false, "", "a", "ab", "b\n", "😀😀")),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(name, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  ),
}));

const { schema } = fc.letrec((tie) => {
  const inner = tie("schema");
  const some = fc.array(inner, { minLength: 1, maxLength: 3 });
  const names = fc.uniqueArray(name, { maxLength: 2 });
  const keywordFrom = (...groups) => fc.oneof(...groups.map((group) => fc.record(group)));
  const merged = (keyword) => fc.array(keyword, { minLength: 1, maxLength: 2 }).map((all) => Object.assign({}, ...all));
  const type = fc.constantFrom("string", "number", "integer", "boolean", "null", "array", "object");
  const plain = keywordFrom(
    { type: fc.uniqueArray(type, { minLength: 1, maxLength: 4 }) },
    { enum: fc.array(value, { minLength: 1, maxLength: 4 }) },
    { const: value },
    ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"].map((keyword) => ({ [keyword]: number })),
    ...["Length", "Items", "Properties"].flatMap((of) => [{ [`min${of}`]: count }, { [`max${of}`]: count }]),
    { multipleOf: fc.constantFrom(0.5, 2, 3) },
    { pattern: fc.constantFrom("^a", "b$", "^..$") },
    { uniqueItems: fc.boolean() },
    { required: names },
    { dependentRequired: fc.dictionary(name, names, { maxKeys: 2 }) },
  );
  const recursive = fc.oneof(inner, fc.constant({ $ref: "#/properties/v" }));
  const nesting = keywordFrom(
    { items: recursive },
    { prefixItems: some },
    { contains: inner, minContains: count, maxContains: fc.constantFrom(3, 9) },
    { properties: fc.dictionary(name, recursive, { maxKeys: 3 }) },
    { patternProperties: fc.dictionary(fc.constantFrom("^a", "[bé]"), inner, { maxKeys: 2 }) },
    { additionalProperties: inner },
    { propertyNames: inner },
    { dependentSchemas: fc.dictionary(name, inner, { maxKeys: 2 }) },
    ...["allOf", "anyOf", "oneOf"].map((keyword) => ({ [keyword]: some })),
    { not: inner },
    Object.fromEntries(["if", "then", "else"].map((keyword) => [keyword, inner])),
  );
  return {
    schema: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(merged(plain), merged(plain), fc.boolean()),
      { arbitrary: merged(nesting), weight: 2 },
      merged(fc.oneof(plain, nesting)),
    ),
  };
});

/** The same schema with no object closed, which is how JSON Schema reads it anyway. */
function opened(node) {
  if (typeof node !== "object" || node === null) return node;
  if (Array.isArray(node)) return node.map(opened);
  const copy = Object.fromEntries(Object.entries(node).map(([key, inside]) => [key, opened(inside)]));
  return node.properties || node.patternProperties ? { additionalProperties: true, ...copy } : copy;
}

test("generated schemas accept what Ajv accepts, and closing objects only refuses more", () => {
  const ajv = new Ajv({ strict: false, validateSchema: false, allErrors: true, code: { optimize: false } });
  // Tracking for `unevaluatedProperties`, which no schema here has, makes Ajv throw on some of them.
  ajv.opts.unevaluated = false;
  const values = fc.sample(value, { seed: 2, numRuns: 120 });
  const counts = { fits: 0, breaks: 0, unlisted: 0 };
  for (const v of samplesOf(schema, 300)) {
    const args = { properties: { v } };
    const policy = policyFrom({
      tools: { open: { class: "observe", args: opened(args) }, closed: { class: "observe", args } },
      rules: [{ class: "observe", action: "allow" }],
    });
    const validate = ajv.compile(args);
    for (const sample of values) {
      const fits = validate({ v: sample });
      const [open, closed] = ["open", "closed"].map((tool) => policy.evaluate({ tool, args: { v: sample } }));
      const isUnlisted = fits && /is not something that this tool takes/.test(closed.reason);
      const codes = [fits, fits && !isUnlisted].map((passes) => (passes ? "matched" : "invalid_args"));
      if (open.code !== codes[0] || closed.code !== codes[1])
        expect.fail(JSON.stringify({ v, sample, fits, open, closed }));
      counts[isUnlisted ? "unlisted" : fits ? "fits" : "breaks"]++;
    }
  }
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(100);
});
