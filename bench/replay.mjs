// `remit replay` as a whole process, on exports of two sizes. One session of a real guard is copied with other names and
// times, so the copies' hashes are wrong, which a replay does not look at.

import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadPolicy } from "../dist/compiler.js";
import { openGuard } from "../dist/node.js";
import { printTable } from "./support/measure.mjs";
import { atMost, runAsScript } from "./support/targets.mjs";

const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const SUPPORT = fileURLToPath(new URL("../policies/support.yaml", import.meta.url));
const REPORT_USAGE =
  'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';
const SIZES = [100_000, 1_000_000];
/** 120 sessions an hour, each with one payment: under the policy's cap, and over the tighter one. */
const SESSION_GAP_MS = 30_000;
const SESSIONS_A_WRITE = 500;

/** @returns {Promise<import("./support/targets.mjs").Row[]>} */
export async function measure() {
  const folder = mkdtempSync(join(tmpdir(), "remit-bench-"));
  try {
    writeFileSync(
      join(folder, "tighter.yaml"),
      readFileSync(SUPPORT, "utf8").replace("max: 200, window", "max: 100, window"),
    );
    const session = await recordSession();
    const runs = SIZES.map((size) => {
      writeTrace(join(folder, "trace.jsonl"), session, size);
      return replayIn(folder);
    });
    printTable(
      ["Records", "Trace, MB", "Calls", "Changed", "Seconds", "CPU seconds", "Peak memory, MB"],
      runs.map((run) => Object.values(run).map((figure) => String(Math.round(figure * 10) / 10))),
    );
    const [small, large] = runs;
    return [
      atMost("Replay's memory for a million records", large.megabytes / small.megabytes, 1.25, "x that for a tenth"),
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Reads, a refund with its lookup and its retry, a note, and a refusal. */
async function recordSession() {
  const order = { customer_id: "cus-COPY", payment_id: "pay-COPY", paid: 300, refunded: 0, status: "delivered" };
  const tools = {
    get_order: () => order,
    get_customer: () => ({}),
    issue_refund: () => ({}),
    add_case_note: () => ({}),
  };
  const guard = await openGuard({ policy: await loadPolicy(SUPPORT), state: ":memory:", tools });
  const context = {
    session: "chat-COPY",
    customer: "cus-COPY",
    verified: true,
    scope: ["issue_refund", "add_case_note"],
  };
  const refund = { case_id: "case-COPY", order_id: "ord-COPY", payment_id: "pay-COPY", amount: 40 };
  for (const [tool, args] of [
    ["get_customer", { customer_id: "cus-COPY" }],
    ["get_order", { order_id: "ord-COPY" }],
    ["get_customer", { customer_id: "someone-else" }],
    ["issue_refund", refund],
    ["issue_refund", refund],
    ["add_case_note", { text: "Refunded 40 for a late delivery." }],
  ]) {
    await guard.call({ tool, args, context });
  }
  const lines = [];
  for await (const line of await guard.operate("audit.export", { session: "chat-COPY" })) lines.push(line);
  await guard.close();
  return lines;
}

/**
 * @param {string} path
 * @param {string[]} session
 * @param {number} size
 */
function writeTrace(path, session, size) {
  const chain = `${session.slice(1, -1).join("\n")}\n`.replace(/"(id|retryOf|key)":"/g, "$&COPY");
  const copies = Math.ceil(size / (session.length - 3));
  writeFileSync(path, `${session[0]}\n`);
  for (let first = 0; first < copies; first += SESSIONS_A_WRITE) {
    const chains = Array.from({ length: Math.min(SESSIONS_A_WRITE, copies - first) }, (_, index) => {
      // An export is in order of name, which says nothing of time.
      const copy = ((first + index) * 7919) % copies;
      const later = (_, time) => `"time":${Number(time) + copy * SESSION_GAP_MS}`;
      return chain.replaceAll("COPY", String(copy)).replace(/"time":(\d+)/g, later);
    });
    appendFileSync(path, chains.join(""));
  }
  appendFileSync(path, `${session.at(-1)}\n`);
}

/** @param {string} cwd */
function replayIn(cwd) {
  const start = performance.now();
  const args = ["--import", REPORT_USAGE, CLI, "replay", "tighter.yaml", "trace.jsonl", "--json"];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: "utf8", maxBuffer: 1 << 28 });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(`remit replay failed: ${stderr}`);
  const { records, calls, changed } = JSON.parse(stdout);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr);
  const traceMegabytes = statSync(join(cwd, "trace.jsonl")).size / 2 ** 20;
  return {
    records,
    traceMegabytes,
    calls,
    changed,
    seconds,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    megabytes: maxRSS / 1024,
  };
}

await runAsScript(import.meta.url, measure);
