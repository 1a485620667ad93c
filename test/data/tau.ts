// The customer-service data of sierra-research/tau-bench and tau2-bench.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openGuard } from "../../runtime/node/index.js";

export function readLines(path) {
  const text = readFileSync(join(process.env.REMIT_DATA, "tau", path), "utf8");
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** Rows by table and id. */
export function readDatabase(domain) {
  const tables = {};
  for (const { table, id, row } of readLines(`${domain}/db.jsonl`)) tables[table] = { ...tables[table], [id]: row };
  return tables;
}

export function isError(result) {
  return typeof result === "string" && result.startsWith("Error");
}

/** A guard on fresh state, at the time at which the data is set. `answer` stands for every tool. */
export function guardOver(policy, answer) {
  const tools = policy.info.manifests.map(({ tool }) => [tool, async (args, request) => answer(tool, args, request)]);
  const clock = () => Date.parse("2024-05-15T15:00:00-05:00");
  return openGuard({ policy, state: ":memory:", tools: Object.fromEntries(tools), clock });
}
