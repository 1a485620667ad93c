// Help for the slips of shape that people make in policies, often from the habits of other engines.

import { didYouMean } from "../diagnostic.js";
import { namedTests } from "./grammar/conditions.js";
import { type ShapeAdvice, unknownKey } from "./shape.js";

/** What other languages call a key or a test. */
const SYNONYMS: Record<string, string[]> = {
  action: ["effect", "decision", "then"],
  args: ["arguments", "parameters", "params", "schema", "inputSchema"],
  equals: ["eq", "is", "const", "value"],
  every: ["all", "each"],
  extends: ["include", "import", "imports"],
  gt: ["greaterThan", "above", "over"],
  gte: ["ge", "min", "minimum", "atLeast"],
  id: ["name"],
  ignoreCase: ["caseInsensitive"],
  in: ["oneOf", "enum"],
  lt: ["lessThan", "below", "under"],
  lte: ["le", "max", "maximum", "atMost"],
  matches: ["regex", "regexp", "pattern", "match"],
  notEquals: ["ne", "neq"],
  reason: ["message", "description"],
  some: ["any"],
  startsWith: ["prefix"],
  endsWith: ["suffix"],
  when: ["condition", "conditions", "where", "match"],
};

const TEST_NAMES = Object.keys(namedTests.shape);

export const policyAdvice: ShapeAdvice = {
  unknownKey(key, known, path) {
    const isTest = known.includes("notEquals");
    const { message, help } = unknownKey(key, known, isTest ? "test" : "key");
    const synonym = known.find((word) => SYNONYMS[word]?.includes(key));
    if (synonym) return { message, help: `did you mean \`${synonym}\`?` };
    if (key === "default")
      return { message, help: 'no match means block; for another default, end with a rule for `tool: "*"`' };
    if (isTest && TEST_NAMES.includes(key)) return { message: `\`length\` is a number, so \`${key}\` cannot test it` };
    if (!isTest || didYouMean(key, known)) return { message, help };

    const negated = known.find((word) => `not${word}`.toLowerCase() === key.toLowerCase().replace("_", ""));
    if (negated) return { message, help: `write \`not: { ${negated}: … }\`` };
    const owner = String(path.at(-1));
    if (owner === "every" || owner === "some")
      return { message, help: "to test the fields of a list's items, use `if`" };
    return { message, help: `for a field inside this one, write \`${owner}.${key}\`; otherwise ${help}` };
  },

  wrongKind(node, path) {
    if (!path.includes("when") || path.at(-1) === "when") {
      return path.at(-1) === "when" && node.kind === "text" ? "an expression goes under `if`" : undefined;
    }
    const key = path.at(-1);
    if (node.kind === "null") return `to test for a missing or null value, use \`exists: ${key === "notEquals"}\``;
    if (node.kind === "list" && key === "equals") return "for any of several values, use `in`";
    if (node.kind === "list" && key === "notEquals") return "for none of several values, use `notIn`";
    const isField = node.kind === "text" && /^(args|context|facts|history)[.[]/.test(node.value);
    return isField ? "to compare two fields, use `if`" : undefined;
  },
};
