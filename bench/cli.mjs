// The `remit` command as a user meets it: whole processes, from start to exit.

import { spawnSync } from "node:child_process";
import { appendFileSync, closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { median, printTable } from "./support/measure.mjs";
import { atLeast, atMost, runAsScript } from "./support/targets.mjs";
import { makeWorkload, policyYaml } from "./support/workload.mjs";

const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const PARSE_LINES = fileURLToPath(new URL("support/parse-lines.mjs", import.meta.url));
const REPORT_MEMORY = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
const DISTINCT_CALLS = 10_000;

/** @returns {Promise<import("./support/targets.mjs").Row[]>} */
export async function measure() {
  const folder = mkdtempSync(join(tmpdir(), "remit-bench-"));
  try {
    writeInputs(folder);
    return measureIn(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** @param {string} folder */
function writeInputs(folder) {
  const workload = makeWorkload({ rules: 100, calls: DISTINCT_CALLS });
  const calls = workload.calls.map((call) => JSON.stringify(call));
  writeFileSync(join(folder, "100.yaml"), policyYaml(workload));
  writeFileSync(join(folder, "1000.yaml"), policyYaml(makeWorkload({ rules: 1000 })));
  writeFileSync(join(folder, "one.json"), calls[0]);
  writeFileSync(join(folder, "list.json"), `[${Array(10).fill(calls.join(",")).join(",")}]`);
  const lines = `${calls.join("\n")}\n`;
  // In pieces, since a child's peak memory counts what this process held when it was started.
  for (const [name, total] of Object.entries({ tenth: 1e5, million: 1e6, "two-million": 2e6 })) {
    for (let count = 0; count < total; count += DISTINCT_CALLS) appendFileSync(join(folder, `${name}.jsonl`), lines);
  }
}

/** @param {string} folder */
function measureIn(folder) {
  const remit = (...args) => [CLI, ...args];
  const { compile } = inTurns(folder, 1, { compile: remit("compile", "1000.yaml") });
  const { bare, yaml, module } = inTurns(folder, 9, {
    bare: ["--eval", "0"],
    yaml: remit("eval", "100.yaml", "one.json"),
    module: remit("eval", "1000.wasm", "one.json"),
  });
  const { million, loop, tenth, list } = inTurns(folder, 5, {
    million: remit("eval", "100.yaml", "million.jsonl", "--json"),
    loop: [PARSE_LINES, "million.jsonl"],
    tenth: remit("eval", "100.yaml", "tenth.jsonl", "--json"),
    list: remit("eval", "100.yaml", "list.json", "--json"),
  });
  // Node's heaps take some hundred thousand lines to reach their working size, so memory is compared past that.
  const { twoMillion } = inTurns(folder, 1, { twoMillion: remit("eval", "100.yaml", "two-million.jsonl", "--json") });
  const runs = {
    "Node, doing nothing": bare,
    "`eval`, one call, 100 rules in YAML": yaml,
    "`eval`, one call, 1,000 rules compiled": module,
    "`eval`, 100,000 calls in a list": list,
    "`eval`, 100,000 lines": tenth,
    "`eval`, a million lines": million,
    "`eval`, two million lines": twoMillion,
    "A loop that only parses the million lines": loop,
    "`compile`, 1,000 rules": compile,
  };
  printTable(
    ["Process", "Seconds", "Peak MB"],
    Object.entries(runs).map(([name, { seconds, megabytes }]) => [name, seconds, megabytes]),
  );
  return [
    atLeast("`eval` on a million lines", loop.seconds / million.seconds, 2, "x a loop that only parses them"),
    atMost("`eval`'s memory on two million lines", twoMillion.megabytes / million.megabytes, 1.25, "x that on one"),
    atMost("`eval` of one call, 100 rules in YAML", yaml.seconds, 0.5, " s"),
    atMost("`compile` of 1,000 rules", compile.seconds, 10, " s"),
  ];
}

/**
 * Runs each of Node's argument lists in turn, and gives its medians.
 * @param {string} folder
 * @param {number} rounds
 * @param {Record<string, string[]>} contenders
 * @returns {Record<string, { seconds: number, megabytes: number }>}
 */
function inTurns(folder, rounds, contenders) {
  const results = Array.from({ length: rounds }, () => Object.values(contenders).map((args) => runNode(folder, args)));
  const medianOf = (index, figure) => median(results.map((round) => round[index][figure]));
  return Object.fromEntries(
    Object.keys(contenders).map((name, index) => [
      name,
      { seconds: medianOf(index, "seconds"), megabytes: medianOf(index, "megabytes") },
    ]),
  );
}

/**
 * @param {string} cwd
 * @param {string[]} args
 */
function runNode(cwd, args) {
  const output = openSync(join(cwd, "output"), "w");
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ["--import", REPORT_MEMORY, ...args], {
    cwd,
    stdio: ["ignore", output, "pipe"],
    encoding: "utf8",
  });
  const seconds = (performance.now() - start) / 1000;
  closeSync(output);
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed: ${stderr}`);
  return { seconds, megabytes: Number(stderr.trim().split("\n").at(-1)) / 1024 };
}

await runAsScript(import.meta.url, measure);
