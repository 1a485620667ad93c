// Times `remit check` and `remit diff` as a user runs them, start-up included.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { median, printTable } from "./support/measure.mjs";
import { atMost, runAsScript } from "./support/targets.mjs";
import { makeWorkload, policyYaml } from "./support/workload.mjs";

/** @typedef {import("./support/workload.mjs").Workload} Workload */

const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const ROUNDS = Number(process.env.ROUNDS ?? 3);
const MOST_SECONDS = { 100: 1, 1000: 5 };

/** @type {Record<string, (workload: Workload) => Workload>} */
const SHAPES = {
  "four rules a tool": (workload) => workload,
  "one tool": (workload) => ({ ...workload, rules: workload.rules.map((rule) => ({ ...rule, tool: "pay" })) }),
  // So that few rules are covered by others, and each has to be shown alive.
  "one tool, a customer a rule": (workload) => ({
    ...workload,
    rules: workload.rules.map((rule, index) => ({
      ...rule,
      tool: "pay",
      tests: [...rule.tests, { field: "args.customer", test: "startsWith", operand: `c${index}-` }],
    })),
  }),
};

/** @returns {Promise<import("./support/targets.mjs").Row[]>} */
export async function measure() {
  const folder = mkdtempSync(join(tmpdir(), "remit-bench-"));
  const write = (name, text) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const rows = [];
  const targets = [];
  for (const [rules, most] of Object.entries(MOST_SECONDS)) {
    const slowest = { check: 0, diff: 0 };
    for (const [shape, reshape] of Object.entries(SHAPES)) {
      const workload = reshape(makeWorkload({ rules: Number(rules), calls: 0 }));
      const policy = write("policy.yaml", policyYaml(workload) + promisesYaml(workload));
      const next = write("next.yaml", policyYaml(edited(workload)));
      const [check, diff] = [seconds("check", policy), seconds("diff", policy, next)];
      rows.push([rules, shape, check.seconds, diff.seconds, `${check.summary}; ${diff.summary}`]);
      slowest.check = Math.max(slowest.check, check.seconds);
      slowest.diff = Math.max(slowest.diff, diff.seconds);
    }
    for (const [command, time] of Object.entries(slowest)) {
      targets.push(atMost(`\`${command}\` at ${rules} rules, slowest shape`, time, most, " s"));
    }
  }
  rmSync(folder, { recursive: true });
  printTable(["Rules", "Shape", "check, s", "diff, s", "Found"], rows);
  return targets;
}

/**
 * One for each of the first ten block rules. Some are kept, and some are broken by an earlier rule.
 * @param {Workload} workload
 * @returns {string}
 */
function promisesYaml({ rules }) {
  const promises = rules.filter(({ action }) => action === "block").slice(0, 10);
  return policyYaml({ rules: promises })
    .replace("rules:", "never:")
    .replace(/ +action: block\n/g, "");
}

/**
 * One rule in twenty is dropped, and one in twenty takes another action.
 * @param {Workload} workload
 * @returns {Workload}
 */
function edited(workload) {
  const flipped = (rule) => ({ ...rule, action: rule.action === "allow" ? "escalate" : "allow" });
  const rules = workload.rules.map((rule, index) => (index % 20 === 3 ? flipped(rule) : rule));
  return { ...workload, rules: rules.filter((_, index) => index % 20 !== 13) };
}

/**
 * @param {...string} args
 * @returns {{ seconds: number, summary: string }}
 */
function seconds(...args) {
  let found;
  const times = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    const { stdout } = spawnSync(process.execPath, [CLI, ...args, "--json"], { encoding: "utf8", maxBuffer: 1 << 28 });
    const milliseconds = performance.now() - start;
    found = JSON.parse(stdout);
    return milliseconds / 1000;
  });
  const { diagnostics, changes, doubts } = found;
  const undecided = doubts ?? diagnostics.filter(({ message }) => message.startsWith("cannot decide"));
  const summary = diagnostics ? `${diagnostics.length} findings` : `${changes.length} changes`;
  return {
    seconds: median(times),
    summary: undecided.length > 0 ? `${summary}, ${undecided.length} undecided` : summary,
  };
}

await runAsScript(import.meta.url, measure);
