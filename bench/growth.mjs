// What ten times the input costs, for each way in which a call or a policy can be large.

import { loadPolicy } from "../dist/compiler.js";
import { median, microsecondsEach, printTable } from "./support/measure.mjs";
import { atMost, runAsScript } from "./support/targets.mjs";
import { makeWorkload, policyYaml } from "./support/workload.mjs";

const [USUAL, LARGE] = [200, 2000];
const POLICY_ROUNDS = 5;
/** Ten, and room for caches and noise. Quadratic work would give a hundred. */
const MOST = 15;

const list = (length, item) => Array.from({ length }, (_, index) => item(index));
const keyed = (length, value) => Object.fromEntries(list(length, (index) => [`key_${index}`, value(index)]));
const testing = (test, rest) => ({ rules: [{ tool: "t", action: "block", when: { "args.a": test } }], ...rest });
const computing = (expression) => ({ rules: [{ tool: "t", action: "block", if: expression }] });
const checking = (schema) => ({ tools: { t: { class: "observe", args: { properties: { a: schema } } } } });

/** A policy, and the argument `a` for a size. */
const CALLS = {
  "Keys of an object": [testing({ exists: true }), (size) => keyed(size, Number)],
  "Digits of a number": [testing({ gt: 5 }), (size) => BigInt("7".repeat(10 * size))],
  "Escaped text under a regex": [testing({ matches: "(a+)+b|\\bdrop\\s+table" }), (size) => "aaaa\né ".repeat(size)],
  "Items under `some`": [testing({ some: { startsWith: "x" } }), (size) => list(size, String)],
  "Items summed in an `if`": [computing("args.a.map(x, x * 1.1).sum() < 0"), (size) => list(size, Number)],
  "Items that must be unique": [checking({ uniqueItems: true }), (size) => list(size, (id) => ({ id }))],
  "Names in a path": [testing({ glob: "**/a/**/b/**/c" }), (size) => "/a/b/../b".repeat(size)],
  "Commands in a shell line": [testing({ command: "rm" }), (size) => list(size, (n) => `cat f${n}`).join(" && ")],
  "Files in a command": [testing({ touches: "**/.env" }), (size) => `cat ${list(size, (n) => `f${n}`).join(" ")}`],
  "SQL statements": [testing({ sql: "delete" }), (size) => "SELECT a, (SELECT 1) FROM t WHERE b = 'c';".repeat(size)],
  "Steps of a URL": [
    testing({ url: "https://a.example/x/**" }),
    (size) => `https://a.example${"/a/%2e/b".repeat(size)}`,
  ],
  "Email addresses": [testing({ emailDomain: "a.example" }), (size) => "Al <al@a.example>, ".repeat(size).slice(0, -2)],
};

const POLICIES = {
  Rules: (size) => policyYaml(makeWorkload({ rules: size, calls: 1 })),
  "Rules for one tool": (size) => ({
    rules: list(size, (n) => ({ tool: "t", action: "allow", when: { "args.a": `v${n}`, "args.b": { gt: n } } })),
  }),
  "Tools with schemas": (size) => ({
    tools: keyed(size, (n) => ({ class: "observe", args: { properties: { a: { type: "integer", maximum: n } } } })),
  }),
  Expressions: (size) => ({ rules: list(size, (n) => ({ tool: `t${n}`, action: "allow", if: `args.a + ${n} < 9` })) }),
  "Values in a list": (size) => testing({ in: list(10 * size, (n) => `v${n}`) }),
  "Words to search for": (size) => testing({ contains: list(size, (n) => (n * 7_919_111).toString(36)) }),
};

/** @returns {Promise<import("./support/targets.mjs").Row[]>} */
export async function measure() {
  const rows = [];
  for (const [name, [source, argument]] of Object.entries(CALLS))
    rows.push([name, ...(await decide(source, argument))]);
  for (const [name, source] of Object.entries(POLICIES)) rows.push([`Reading: ${name}`, ...(await read(source))]);
  printTable(
    ["Ten times the", "Usual µs", "Large µs", "Ratio"],
    rows.map(([name, usual, large]) => [name, usual, large, large / usual]),
  );
  const worst = Math.max(...rows.map(([, usual, large]) => large / usual));
  return [atMost(`Ten times the size, in the worst of ${rows.length} ways`, worst, MOST, "x the time")];
}

/** @param {string | object} source */
function policyFrom(source) {
  return loadPolicy({ name: "policy.yaml", text: typeof source === "string" ? source : JSON.stringify(source) });
}

/**
 * @param {object} source
 * @param {(size: number) => unknown} argument
 * @returns {Promise<number[]>}
 */
async function decide(source, argument) {
  const { evaluate } = await policyFrom(source);
  const contender = (size) => {
    const value = argument(size);
    const call = Buffer.from(`{"tool":"t","args":{"a":${typeof value === "bigint" ? value : JSON.stringify(value)}}}`);
    const { code, reason } = evaluate(call);
    if (code !== "matched" && code !== "no_rule") throw new Error(`The call was not read to its end: ${reason}`);
    return { inputs: [call], run: evaluate };
  };
  return Object.values(microsecondsEach({ usual: contender(USUAL), large: contender(LARGE) }));
}

/**
 * @param {(size: number) => string | object} source
 * @returns {Promise<number[]>}
 */
async function read(source) {
  const sizes = [USUAL, LARGE].map((size) => ({ policy: source(size), times: [] }));
  for (let round = 0; round < POLICY_ROUNDS; round++) {
    for (const { policy, times } of sizes) {
      const start = performance.now();
      await policyFrom(policy);
      times.push(1000 * (performance.now() - start));
    }
  }
  return sizes.map(({ times }) => median(times));
}

await runAsScript(import.meta.url, measure);
