import { describe, expect, test } from "vitest";
import { readPolicy } from "../../compiler/check/index.js";
import { FUNCTION_NAMES } from "../../compiler/expression/functions.js";
import { buildImage } from "../../compiler/image/build.js";
import { prebuiltKernel } from "../../compiler/kernel.js";
import { Kernel } from "../../runtime/kernel.js";
import { conditionFrom } from "../support/policy.js";
import { evaluatorsFor, mistakesIn } from "./support.js";

const range = (length) => Array.from({ length }, (_, index) => index);

describe("the step budget", () => {
  const args = {
    numbers: range(20_000),
    text: "a".repeat(1_000_000),
    digits: "7".repeat(90),
    object: Object.fromEntries(range(20_000).map((index) => [`key${index}`, index])),
  };
  const call = JSON.stringify({ tool: "t", args });

  test.each([
    "args.numbers.all(n, n >= 0 && n * 2 + 1 < 50000)",
    "args.numbers.map(n, n * 1.5).sum() > 0",
    "args.object.all(key, value, key == 'key' + string(value))",
    "!args.text.contains('b') && args.text.matches('^a+$') && args.text.upperAscii().endsWith('A')",
    "args.numbers.all(n, n <= args.numbers.max())",
    "args.numbers.all(n, n * 1.0 in args.numbers && !(n + 0.5 in args.numbers))",
    "args.object.all(key, key in args.object.map(other, other))",
    "(args.numbers + args.numbers).distinct() == args.numbers",
    "args.numbers.all(n, args.numbers.find(m, m >= n * 0) == 0)",
  ])("covers a pass over a large call: %s", (expression) => {
    expect(conditionFrom({ if: expression })(call)).toBe("true");
  });

  const doubled = (start) => `cel.bind(x, ${start}, ${"cel.bind(x, x + x, ".repeat(40)}size(x) > 0${")".repeat(41)}`;

  test.each([
    "args.numbers.all(a, args.numbers.all(b, args.numbers.all(c, a + b + c >= 0)))",
    "args.numbers.exists(a, args.numbers.exists(b, a + b < 0)) || true",
    "size(args.numbers.map(n, args.numbers + [n])) > 0",
    "size(args.numbers.map(n, args.numbers).flatten()) > 0",
    "size(args.numbers.map(n, args.text + string(n))) > 0",
    "size(args.numbers.map(n, args.text).join()) > 0",
    "size(args.numbers.map(n, args.text.split(string(n).substring(0, 0)))) > 0",
    "args.numbers.all(n, !args.text.contains(args.text.substring(0, 500000) + string(n) + 'a'))",
    "args.numbers.all(n, double(args.digits) / (double(args.digits) + n * 0) == 1)",
    "args.numbers.all(n, args.object['key' + string(n)] == n)",
    doubled("args.text"),
    doubled("args.numbers"),
  ])("ends in unknown, in bounded memory: %s", (expression) => {
    const text = JSON.stringify({ rules: [{ tool: "t", action: "block", if: expression }] });
    const kernel = new Kernel(prebuiltKernel(), buildImage(readPolicy({ name: "policy.yaml", text })));
    kernel.exports.decide(kernel.write(call));
    expect(JSON.parse(kernel.text(kernel.exports.decision())).code).toBe("cannot_tell");
    expect(kernel.bytes().length).toBeLessThan(64 * 2 ** 20);
  });

  test("is whole again for the next call", () => {
    const condition = conditionFrom({ if: "args.numbers.all(a, args.numbers.all(b, a + b >= 0))" });
    expect([condition(call), condition({ args: { numbers: [1, 2] } })]).toEqual(["unknown", "true"]);
  });
});

test("no operation traps or gives malformed JSON, whatever it is given", () => {
  const values = [
    ...["null", "true", "0", "-0.0", "-1", "0.5", "2147483648", "-9223372036854775808", "1e999999999", "-1e-999999999"],
    ...["9".repeat(101), '""', '"😀\\u0000 "', '"-"', '"1e"', '"1e99999999"', '"99999999999999999999h"', '"0.5ns"'],
    ...['"0001-01-01T00:00:00+23:59"', `"9999-12-31T23:59:59.${"9".repeat(120)}Z"`, '"2024-05-15T15:00:00Z"'],
    ...[
      "[]",
      "{}",
      '[null,1,"a",[],{}]',
      '["a","b"]',
      '{"a":1,"A":2,"":{"é":[]}}',
      `${"[".repeat(60)}${"]".repeat(60)}`,
    ],
  ];
  const operands = ["args.a", "timestamp(args.a)", "duration(args.a)", "-args.a", "[args.a, [args.b]]"];
  const operators = ["+", "-", "*", "/", "%", "<", "==", "in"];
  const candidates = operands.flatMap((operand) => {
    const first = `dyn(${operand})`;
    return [
      ...FUNCTION_NAMES.flatMap((name) =>
        ["", ", args.b", ", 'a'", ", args.b, args.b"].map((rest) => `${name}(${first}${rest})`),
      ),
      ...operators.flatMap((operator) => [
        `${first} ${operator} args.b`,
        `${first} ${operator} ${first.replace(".a", ".b")}`,
      ]),
      ...[
        `${first}[args.b]`,
        `${first}.a`,
        `${first}.map(key, value, [key, value])`,
        `${first}.exists(x, x == args.b)`,
      ],
    ];
  });
  const policy = `tools:\n  t:\n    class: observe\n    remember:\n${candidates.map((source, index) => `      v${index}: "${source}"\n`).join("")}`;
  const refused = new Set(mistakesIn(policy).map(({ line }) => line - 5));
  const sources = candidates.filter((_, index) => !refused.has(index));
  let known = 0;
  for (const [index, evaluator] of evaluatorsFor(sources).entries()) {
    for (const a of values) {
      for (const b of sources[index].includes("args.b") ? values : [0]) {
        const value = evaluator({ args: `{"a":${a},"b":${b}}` });
        if (value !== undefined && JSON.parse(value) !== null) known++;
      }
    }
  }
  expect(sources.length).toBeGreaterThan(300);
  expect(known).toBeGreaterThan(1000);
});
