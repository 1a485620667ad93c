// Deciding a coding agent's calls from bytes, under policies/coding-agent.yaml, against only parsing them.

import { fileURLToPath } from "node:url";
import { loadPolicy } from "../dist/compiler.js";
import { EVERYDAY, SCRIPTED } from "../test/shell/agent-commands.js";
import { microsecondsEach, printTable } from "./support/measure.mjs";
import { atMost, runAsScript } from "./support/targets.mjs";

const ROOT = "/home/ada/shop";
const CONTEXT = {
  agent: "claude-code",
  session: "0b8f6c1e-52d7-4a39-9c0e-7f3a1d64e2b5",
  root: ROOT,
  cwd: ROOT,
  home: "/home/ada",
};
const SOURCE = 'export function total(items) {\n  return items.reduce((sum, item) => sum + item.net, 0); // "net"\n}\n';

const shellCall = (command) => ({
  tool: "Bash",
  args: { command, description: "Run the next step of the task" },
  context: CONTEXT,
});

export async function measure() {
  const policy = await loadPolicy(fileURLToPath(new URL("../policies/coding-agent.yaml", import.meta.url)));
  const workloads = {
    "Everyday commands": EVERYDAY.map(shellCall),
    "Those of them that have one part": EVERYDAY.map(shellCall).filter(
      (call) => policy.explain(call).walks.length === 1,
    ),
    "Loops, scripts and quoted Python": SCRIPTED.map(shellCall),
    "A 16 KB heredoc": [shellCall(`cat > src/total.js <<'EOF'\n${SOURCE.repeat(160)}EOF`)],
    "200 commands in a line": [
      shellCall(Array.from({ length: 200 }, (_, at) => `wc -l src/file${at}.ts`).join(" && ")),
    ],
    "An edit": [
      {
        tool: "Edit",
        args: { file_path: `${ROOT}/src/total.js`, old_string: SOURCE, new_string: SOURCE },
        context: CONTEXT,
      },
    ],
  };
  const rows = Object.entries(workloads).map(([name, calls]) => {
    const texts = calls.map((call) => JSON.stringify(call));
    const { parse, decide } = microsecondsEach({
      parse: { inputs: texts, run: (text) => JSON.parse(text) },
      decide: { inputs: texts.map((text) => Buffer.from(text)), run: (bytes) => policy.evaluate(bytes) },
    });
    return [name, decide, parse, decide / parse];
  });
  printTable(["Calls", "Decide (µs)", "JSON.parse (µs)", "Ratio"], rows);
  const [everyday, onePart] = rows.map((row) => row.at(-1));
  return [
    atMost("Coding-agent policy, from bytes: a line with one part", onePart, 2, "x JSON.parse"),
    atMost("Coding-agent policy, from bytes: everyday lines, compound ones included", everyday, 2, "x JSON.parse"),
  ];
}

await runAsScript(import.meta.url, measure);
