// Runs the benchmarks named on the command line, or all of them, each in a process of its own, and prints their
// targets as one table.

import { fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { printTargets } from "./support/targets.mjs";

const folder = new URL(".", import.meta.url);
const every = readdirSync(folder).flatMap((file) => /^(?!index)(.+)\.mjs$/.exec(file)?.[1] ?? []);
const chosen = process.argv.slice(2);
const rows = [];

console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0].model}\n`);
for (const name of chosen.length > 0 ? chosen : every) {
  console.log(`## ${name}\n`);
  const benchmark = fork(fileURLToPath(new URL(`${name}.mjs`, folder)));
  benchmark.on("message", (measured) => rows.push(...measured));
  const [status] = await once(benchmark, "close");
  if (status !== 0) process.exitCode = 1;
}
console.log("## Targets\n");
printTargets(rows);
