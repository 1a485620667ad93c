// Additions to the reference generator: argument schemas, small edits, and calls near a given one.

import { generateCall, generateLayers, generateRule, generateWhen } from "../reference/generate.js";
import { Digits } from "../reference/json.js";

export function generatePolicy(random) {
  const layers = generateLayers(random, { wide: false });
  const [base] = layers;
  if (base.tools && random.chance(70)) {
    base.tools = { ...base.tools, pay: { ...base.tools.pay, args: objectSchema(random, 2) } };
  }
  for (const rule of layers.flatMap(({ rules }) => rules)) {
    if (rule.action !== "escalate" || !random.chance(25)) continue;
    rule.earn = { after: 5, rejectedBelow: "1%", when: random.chance(70) ? generateWhen(random, 0) : undefined };
  }
  return layers;
}

/** Promises that are often kept, since most borrow a rule's tests. */
export function generatePromises(random, layers) {
  const rules = layers.flatMap((layer) => layer.rules);
  return random.several(4, 4, (index) => {
    const { tool, when } = random.chance(70) ? random.pick(rules) : generateRule(random);
    return { id: `p${index}`, tool, when: when && random.chance(30) ? { not: when } : when };
  });
}

export function edited(random, layers) {
  const copy = layers.map((layer) => ({ ...layer, rules: [...layer.rules] }));
  const layer = random.pick(copy);
  const { rules } = layer;
  const at = random.below(rules.length);
  const change = (changes) => rules.splice(at, 1, { ...rules[at], ...changes });
  random.pick([
    () => rules.splice(at, 0, { id: "added", ...generateRule(random) }),
    () => rules.splice(random.below(rules.length), 0, ...rules.splice(at, 1)),
    () => change({ when: generateWhen(random, 1) }),
    () =>
      change({
        when: { [random.pick(["all", "any"])]: [rules[at].when ?? generateWhen(random, 0), generateWhen(random, 0)] },
      }),
    () => change({ action: random.pick(["allow", "block"]), earn: undefined }),
    () => {
      if (layer.tools) layer.tools = { ...layer.tools, pay: { ...layer.tools.pay, args: objectSchema(random, 2) } };
    },
  ])();
  return copy;
}

/** Half of them have few arguments, as a closed schema wants. */
export function generateCalls(random, count) {
  return Array.from({ length: count }, () => {
    const call = generateCall(random);
    if (!call.args || random.chance(50)) return call;
    const args = Object.fromEntries(Object.entries(call.args).filter(() => random.chance(40)));
    return { ...call, args, tool: random.chance(50) ? "pay" : call.tool };
  });
}

function objectSchema(random, depth) {
  const names = ["a", "b", "k", "list", "o"].filter(() => random.chance(70));
  return {
    type: "object",
    properties: Object.fromEntries(names.map((name) => [name, schema(random, depth - 1, name)])),
    required: names.filter(() => random.chance(15)),
    additionalProperties: random.pick([undefined, undefined, true, true, false, { type: "string" }]),
    anyOf: depth > 1 && random.chance(15) ? random.several(1, 2, () => objectSchema(random, 1)) : undefined,
  };
}

function schema(random, depth, name) {
  const number = () => new Digits(random.pick(["0", "1", "2", "5", "4.99", "5.01"]));
  const bound = () => random.pick(["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]);
  const inner = () => schema(random, depth - 1);
  const list = () => ({
    type: "array",
    items: inner(),
    ...random.pick([{}, { minItems: 1 }, { maxItems: 1 }, { uniqueItems: true }, { contains: inner() }]),
  });
  if (depth > 0 && name === "o") return objectSchema(random, depth);
  if (depth > 0 && name === "list") return list();
  return random.pick([
    () => ({}),
    () => ({ type: random.pick(["string", "boolean", ["string", "null"]]) }),
    () => ({ type: random.pick(["number", "integer"]), [bound()]: number() }),
    () => ({ multipleOf: new Digits(random.pick(["2", "0.01"])) }),
    () => ({ enum: ["a", "ab", number(), null] }),
    () => ({ [random.pick(["minLength", "maxLength"])]: 1 + random.below(2), pattern: random.pick([undefined, "^a"]) }),
    ...(depth > 0
      ? [() => ({ [random.pick(["anyOf", "oneOf", "allOf"])]: [inner(), inner()] }), () => ({ not: inner() })]
      : []),
  ])();
}
