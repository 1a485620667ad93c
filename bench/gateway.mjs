// The gateway on local workerd, beside a bare and a pass-through Worker.
// Usage: node bench/gateway.mjs [throughput] [latency] [counts] [growth]    (default: all)
//
// Local workerd syncs each commit to the disk on its one thread, so a slow disk hides everything else.
// TMPDIR=/dev/shm puts the objects' files in memory, and shows what the code costs.

import { setTimeout as sleep } from "node:timers/promises";
import { runLoad, startFixedUpstream } from "./gateway/load.mjs";
import { agentToken, startGateway, startPlainWorker } from "./gateway/workers.mjs";
import { median, printTable } from "./support/measure.mjs";
import { atLeast, atMost, runAsScript } from "./support/targets.mjs";

const SESSIONS = 32;
const ROUNDS = 5;
const ROUND_MS = 1500;
/** Long enough for sessions to report to Control, so that this work is counted, and falls into no other round. */
const SETTLE_MS = 2000;
const [FEW_RECORDS, MANY_RECORDS] = [1000, 100_000];

const POLICY = `
tools:
  get_order: { class: observe }
  refund: { class: financial, misuse: Pays twice., idempotency: [args.case_id] }
rules:
  - { class: observe, action: allow }
  - { tool: refund, action: block, when: { args.reason: { matches: "(?:chargeback|fraud)" } } }
  - { tool: refund, action: allow, when: { args.amount: { gt: 0, lte: 500 }, context.verified: true } }
limits:
  - { id: customer-day, tool: refund, per: [context.customer], sum: args.amount, max: 1000000000, window: 24h }
`;
const REASON = "The parcel arrived late and its box was dented, so the customer asks for the postage back. ".repeat(2);

const BARE = "bare Worker";
const PASS = "pass-through Worker";
const FLOOR = "pass-through with two commits";
const DECIDE = "/v1/decide";
const READ = "recorded read";
const WRITE = "write with a key and a limit";
const HOT = "write, one limit for all";

/** @returns {Promise<import("./support/targets.mjs").Row[]>} */
export async function measure() {
  const parts = { throughput, latency, counts, growth };
  const wanted = process.argv.slice(2).filter((name) => name in parts);
  const upstream = await startFixedUpstream('{"id":"R-1","status":"done"}');
  const rows = [];
  for (const name of wanted.length > 0 ? wanted : Object.keys(parts)) rows.push(...(await parts[name](upstream.url)));
  upstream.stop();
  return rows;
}

async function throughput(upstreamUrl) {
  const results = await compare(upstreamUrl, SESSIONS);
  const share = (name, base) => results[name].perSecond / results[base].perSecond;
  printTable(
    [`${SESSIONS} connections`, "Requests a second", "Of pass-through"],
    Object.entries(results).map(([name, { perSecond }]) => [name, perSecond, share(name, PASS)]),
  );
  return [
    atLeast("`/v1/decide`", share(DECIDE, BARE), 0.7, " of a bare Worker"),
    atLeast("A recorded read", share(READ, PASS), 0.35, " of a pass-through Worker"),
    atLeast("A write with a key, a shared limit and a record", share(WRITE, PASS), 0.2, " of a pass-through Worker"),
    atLeast("One hot limit", share(HOT, WRITE), 0.8, " of separate limits"),
  ];
}

async function latency(upstreamUrl) {
  const results = await compare(upstreamUrl, 1);
  const added = (name) => results[name].latencyMs - results[name === BARE || name === DECIDE ? BARE : PASS].latencyMs;
  printTable(
    ["One connection", "Median ms", "Added ms"],
    Object.entries(results).map(([name, { latencyMs }]) => [name, latencyMs, added(name)]),
  );
  return [];
}

async function counts(upstreamUrl) {
  const gateway = await startGateway(POLICY, upstreamUrl, { counting: true });
  const requests = await gatewayRequests();
  const takeCounts = () => sleep(SETTLE_MS).then(async () => (await fetch(`${gateway.url}/counts`)).json());
  const rows = [];
  const count = async (name, pace, request, calls) => {
    await takeCounts();
    await runLoad(gateway.url, request, { connections: SESSIONS, count: calls });
    for (const [kind, tally] of Object.entries(await takeCounts())) {
      rows.push([name, pace, kind, ...Object.values(tally).map((total) => total / calls)]);
    }
  };
  for (const name of [READ, WRITE, HOT]) {
    await runLoad(gateway.url, requests[name], { connections: SESSIONS, count: 10 * SESSIONS });
    // A busy session shares each alarm and report among many calls. A quiet one, as most agents' are, does not.
    await count(name, "busy", requests[name], 50 * SESSIONS);
    await count(name, "quiet", requests[name], SESSIONS);
  }
  const tokens = await Promise.all(Array.from({ length: 10 * SESSIONS }, (_, at) => agentToken({ session: `${at}` })));
  await count(READ, "new", () => ({ ...requests[READ](0), token: tokens.pop() }), tokens.length);
  await gateway.stop();
  printTable(
    ["For each call", "Sessions", "Object", "Messages", "Alarms", "Statements", "Rows read", "Rows written", "Bytes"],
    rows,
  );
  return [];
}

/** One session and one limit take every write, and each write leaves two records. */
async function growth(upstreamUrl) {
  const write = (await gatewayRequests())[HOT];
  const request = () => write(0);
  const contenders = {};
  for (const records of [FEW_RECORDS, MANY_RECORDS]) {
    const gateway = await startGateway(POLICY, upstreamUrl);
    await runLoad(gateway.url, request, { connections: SESSIONS, count: records / 2 });
    contenders[records] = { worker: gateway, request };
  }
  const results = await inTurns(contenders, { connections: 1, count: 50 });
  for (const { worker } of Object.values(contenders)) await worker.stop();
  printTable(
    ["Stored records", "Median ms for a write"],
    Object.entries(results).map(([records, { latencyMs }]) => [Number(records), latencyMs]),
  );
  const ratio = results[MANY_RECORDS].latencyMs / results[FEW_RECORDS].latencyMs;
  return [atMost("A write with 100,000 stored records", ratio, 1.2, "x the time with 1,000")];
}

async function compare(upstreamUrl, connections) {
  const [plain, gateway] = [await startPlainWorker(upstreamUrl), await startGateway(POLICY, upstreamUrl)];
  const requests = await gatewayRequests();
  const plainly = (path) => ({ worker: plain, request: (at) => ({ ...requests[DECIDE](at), path: `${path}/${at}` }) });
  const contenders = { [BARE]: plainly("/bare"), [PASS]: plainly("/pass"), [FLOOR]: plainly("/log") };
  for (const [name, request] of Object.entries(requests)) contenders[name] = { worker: gateway, request };
  const results = await inTurns(contenders, { connections, durationMs: ROUND_MS });
  await Promise.all([plain.stop(), gateway.stop()]);
  return results;
}

/** The first round warms up, and each contender is given its median of the others. */
async function inTurns(contenders, load) {
  const rounds = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [name, { worker, request }] of Object.entries(contenders)) {
      rounds[name][Math.max(round - 1, 0)] = await runLoad(worker.url, request, load);
    }
    await sleep(SETTLE_MS);
  }
  const summary = (results) => ({
    perSecond: median(results.map(({ perSecond }) => perSecond)),
    latencyMs: median(results.map(({ latenciesMs }) => median(latenciesMs))),
  });
  return Object.fromEntries(Object.entries(rounds).map(([name, results]) => [name, summary(results)]));
}

/** For each kind of work, a function from a connection's number to its next request. Each has a session of its own. */
async function gatewayRequests() {
  const tokens = (group, customer) =>
    Promise.all(
      Array.from({ length: SESSIONS }, (_, at) =>
        agentToken({ session: `${group}-${at}`, customer: customer(at), verified: true }),
      ),
    );
  const [separate, shared] = [await tokens("separate", (at) => `C-${at}`), await tokens("shared", () => "C")];
  let cases = 0;
  const args = () => `{"case_id":"K-${cases++}","amount":12.50,"reason":"${REASON}"}`;
  const call = () => `{"tool":"refund","args":${args()},"context":{"verified":true}}`;
  return {
    [DECIDE]: (at) => ({ path: "/v1/decide", token: separate[at], body: call() }),
    [READ]: (at) => ({ path: "/v1/tools/get_order", token: separate[at], body: args() }),
    [WRITE]: (at) => ({ path: "/v1/tools/refund", token: separate[at], body: args() }),
    [HOT]: (at) => ({ path: "/v1/tools/refund", token: shared[at], body: args() }),
  };
}

await runAsScript(import.meta.url, measure);
