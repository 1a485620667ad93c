// A warm hook as a host runs it, a process for each event, against a Node process that does nothing.

import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { printTable } from "./support/measure.mjs";
import { atMost, runAsScript } from "./support/targets.mjs";

const ROUNDS = 60;
const CLI = fileURLToPath(new URL("../dist/remit.cjs", import.meta.url));
const HOOK = fileURLToPath(new URL("../dist/hook.cjs", import.meta.url));
const SOURCE = "export const total = (items) => items.reduce((sum, item) => sum + item.net, 0);\n";

export async function measure() {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "remit-")));
  // Variables such as NODE_EXTRA_CA_CERTS slow every start of Node, which would flatter the ratio.
  const env = { PATH: process.env.PATH, HOME: cwd };
  const milliseconds = (args, event) => {
    const input = JSON.stringify({ session_id: "bench", cwd, ...event });
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, env, input, encoding: "utf8" });
    if (status !== 0 || stdout.includes('"deny"')) throw new Error(stderr || stdout);
    return performance.now() - start;
  };
  const installed = [HOOK, "claude-code", "remit.yaml"];
  const shell = (id) => ({ tool_use_id: id, tool_name: "Bash", tool_input: { command: "npm test 2>&1 | tail -20" } });
  const work = {
    "node -e 0": () => milliseconds(["-e", "0"]),
    "Before a command": (round) => milliseconds(installed, shell(`shell-${round}`)),
    "After it": (round) =>
      milliseconds(installed, { ...shell(`shell-${round}`), hook_event_name: "PostToolUse", tool_response: "ok" }),
    "Before a command, by way of `remit hook`": (round) =>
      milliseconds([CLI, "hook", "claude-code", "remit.yaml"], shell(`command-${round}`)),
    "Before writing 80 KB": (round) =>
      milliseconds(installed, {
        tool_use_id: `write-${round}`,
        tool_name: "Write",
        tool_input: { file_path: join(cwd, "total.js"), content: SOURCE.repeat(1000) },
      }),
  };
  try {
    milliseconds([CLI, "hook", "install", "claude-code"]);
    const cold = milliseconds(installed, shell("cold"));
    const rounds = Array.from({ length: ROUNDS }, (_, round) => Object.values(work).map((run) => run(round)));
    const medians = Object.keys(work).map(
      (_, at) => rounds.map((times) => times[at]).sort((a, b) => a - b)[ROUNDS / 2],
    );
    const rows = [...Object.keys(work), "The first call under a new policy"].map((name, at) => {
      const time = medians[at] ?? cold;
      return [name, time, time / medians[0]];
    });
    printTable(["Event", "Median (ms)", "Ratio"], rows);
    return [
      atMost("A warm hook, as installed", rows[1][2], 2, "x node -e 0"),
      atMost("A warm hook, by way of `remit hook`", rows[3][2], 2, "x node -e 0"),
    ];
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

await runAsScript(import.meta.url, measure);
