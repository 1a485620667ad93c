import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadPolicy } from "@open-policy-agent/opa-wasm";
import { rulesByTool } from "../support/workload.mjs";

/**
 * Compiles the workload to WASM with the `opa` on the PATH, or the one that OPA names. Each tool's rules are one
 * `else` chain, and a binary search on the tool's name picks the chain, since OPA's WASM has no rule index.
 * @param {import("../support/workload.mjs").Workload} workload
 * @returns {Uint8Array}
 */
export function opaModule(workload) {
  const chains = [...rulesByTool(workload)].sort(([left], [right]) => (left < right ? -1 : 1));
  const definitions = [];
  const define = (from, to) => {
    const name = `t${from}_${to}`;
    const middle = (from + to) >> 1;
    const branches =
      to - from === 1
        ? [
            ...chains[from][1].map(({ id, tests }) => `"${id}" if { ${tests.map(expression).join("; ")} }`),
            "null if { true }",
          ]
        : [`${define(from, middle)} if { input.tool < "${chains[middle][0]}" }`, `${define(middle, to)} if { true }`];
    definitions.push(`${name} := ${branches.join(" else := ")}`);
    return name;
  };
  const root = define(0, chains.length);

  const folder = mkdtempSync(join(tmpdir(), "remit-opa-"));
  try {
    writeFileSync(join(folder, "policy.rego"), `package bench\n\nrule := ${root}\n${definitions.join("\n")}\n`);
    execFileSync(process.env.OPA ?? "opa", ["build", "-t", "wasm", "-e", "bench/rule", "policy.rego"], { cwd: folder });
    execFileSync("tar", ["xzf", "bundle.tar.gz"], { cwd: folder, stdio: "ignore" });
    return readFileSync(join(folder, "policy.wasm"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/**
 * Bytes go straight into the module, with no `JSON.parse`.
 * @param {Uint8Array} wasm
 * @returns {Promise<import("./engine.mjs").Engine>}
 */
export async function opa(wasm) {
  const policy = await loadPolicy(wasm);
  return {
    fromBytes: (bytes) => policy.evaluate(bytes.buffer)[0].result,
    fromObject: (call) => policy.evaluate(call)[0].result,
  };
}

/**
 * @param {import("../support/workload.mjs").Test} test
 * @returns {string}
 */
function expression({ field, test, operand }) {
  const [value, literal] = [`input.${field}`, JSON.stringify(operand)];
  if (test === "matches") return `regex.match(${literal}, ${value})`;
  if (test === "startsWith" || test === "contains") return `${test.toLowerCase()}(${value}, ${literal})`;
  return `${value} ${{ gt: ">", lte: "<=", equals: "==", in: "in" }[test]} ${literal}`;
}
