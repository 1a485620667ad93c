// How the time from YAML to a policy that can decide grows with the number of rules.

import { loadPolicy } from "../dist/compiler.js";
import { printTable } from "./support/measure.mjs";
import { atMost, runAsScript } from "./support/targets.mjs";
import { makeWorkload, policyYaml } from "./support/workload.mjs";

const RULE_COUNTS = [100, 1000, 10_000];
const ROUNDS = 3;

/** @returns {Promise<import("./support/targets.mjs").Row[]>} */
export async function measure() {
  const sizes = RULE_COUNTS.map((rules) => ({
    rules,
    text: policyYaml(makeWorkload({ rules, calls: 1 })),
    leastMs: Infinity,
  }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const size of sizes) {
      const start = performance.now();
      await loadPolicy({ name: "policy.yaml", text: size.text });
      size.leastMs = Math.min(size.leastMs, performance.now() - start);
    }
  }
  const msEach = ({ rules, leastMs }) => leastMs / rules;
  printTable(
    ["Rules", "ms", "ms a rule"],
    sizes.map((size) => [size.rules, size.leastMs, msEach(size)]),
  );
  return [
    atMost("Reading 10,000 rules, for each rule", msEach(sizes[2]) / msEach(sizes[1]), 1.5, "x the time at 1,000"),
  ];
}

await runAsScript(import.meta.url, measure);
