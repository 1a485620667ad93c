// What Remit adds to an MCP call, as the official client sees it: over stdio, and through the gateway.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { createServer as everythingServer } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { serve } from "../test/mcp/serve.mjs";
import { median, printTable } from "./support/measure.mjs";
import { atMost, runAsScript } from "./support/targets.mjs";

const POLICY = `
tools:
  read_text_file: { class: observe }
  echo: { class: observe }
  write_file: { class: adjust, idempotency: repeat }
  get_order: { class: observe, upstream: shop }
rules:
  - { action: block, tool: [read_text_file, write_file], when: { args.path: { endsWith: [.env, .pem] } } }
  - { action: allow, tool: [read_text_file, echo, get_order] }
  - { action: allow, tool: write_file, when: { args.path: { endsWith: .txt } } }
`;
const ROUNDS = 15;
const ROUND_MS = 60;
const WARM_UP_MS = 1500;

const fileOf = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const programOf = (name) => fileOf(`node_modules/@modelcontextprotocol/${name}/dist/index.js`);
const CLI = fileOf("dist/cli.js");

/** @typedef {() => Promise<unknown>} Call */

/**
 * The client gives every request one signal, on which listeners pile up until they are collected.
 * @type {typeof fetch}
 */
const fetchUnaborted = (url, init) => fetch(url, init.method === "POST" ? { ...init, signal: undefined } : init);

/**
 * The median latency of each of two calls, in microseconds. They take turns, so that a busy spell hits both.
 * @param {Call[]} calls
 * @returns {Promise<number[]>}
 */
async function latencies(calls) {
  const round = async (call, milliseconds) => {
    const times = [];
    for (const end = performance.now() + milliseconds; performance.now() < end; ) {
      const start = performance.now();
      await call();
      times.push((performance.now() - start) * 1000);
    }
    return median(times);
  };
  for (const call of calls) await round(call, WARM_UP_MS);
  const rounds = calls.map(() => []);
  for (let turn = 0; turn < ROUNDS; turn++) {
    for (const [index, call] of calls.entries()) rounds[index].push(await round(call, ROUND_MS));
  }
  return rounds.map(median);
}

/**
 * @param {Client} client
 * @param {string} name
 * @param {() => object} makeArgs
 * @returns {Call}
 */
function calling(client, name, makeArgs) {
  return async () => {
    const result = await client.callTool({ name, arguments: makeArgs() });
    if (result.isError || result._meta) throw new Error(`${name} did not run: ${JSON.stringify(result)}`);
  };
}

/**
 * @param {import("@modelcontextprotocol/sdk/shared/transport.js").Transport} transport
 * @returns {Promise<Client>}
 */
async function connected(transport) {
  const client = new Client({ name: "bench", version: "1.0.0" });
  await client.connect(transport);
  await client.listTools();
  return client;
}

/**
 * @param {string} folder
 * @returns {Promise<[string, number, number][]>}
 */
async function overStdio(folder) {
  const line = 'A line of a file, with "quotes" in it, as source code has.\n';
  const reading = (bytes) => {
    const path = join(folder, `${bytes}.txt`);
    writeFileSync(path, line.repeat(bytes / line.length));
    return ["read_text_file", () => ({ path })];
  };
  let writes = 0;
  const servers = [
    [
      [programOf("server-filesystem"), folder],
      {
        "read a file of 1 KB": reading(1000),
        "read a file of 100 KB": reading(100_000),
        "read a file of 2 MB": reading(2_000_000),
        "write a file": ["write_file", () => ({ path: join(folder, "new.txt"), content: `${++writes}` })],
      },
    ],
    [[programOf("server-everything"), "stdio"], { "echo, which does no work": ["echo", () => ({ message: "hello" })] }],
  ];
  const rows = [];
  for (const [server, work] of servers) {
    const start = (args) => connected(new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }));
    const clients = [
      await start(server),
      await start([CLI, "mcp", join(folder, "policy.yaml"), "--", process.execPath, ...server]),
    ];
    for (const [name, call] of Object.entries(work)) {
      rows.push([`remit mcp: ${name}`, ...(await latencies(clients.map((client) => calling(client, ...call))))]);
    }
    await Promise.all(clients.map((client) => client.close()));
  }
  return rows;
}

/**
 * @param {string} folder
 * @returns {Promise<[string, number, number][]>}
 */
async function throughGateway(folder) {
  const server = await serve(() => everythingServer().server);
  const shop = createServer((request, response) =>
    request.resume().on("end", () => response.end('{"status":"shipped"}')),
  );
  await once(shop.listen(0, "127.0.0.1"), "listening");
  const shopUrl = `http://127.0.0.1:${shop.address().port}`;
  const state = ["--state", join(folder, "gateway")];
  const upstreams = ["--upstream", server.url, "--kind", "mcp", "--upstream", `shop=${shopUrl}`];
  const gateway = spawn(process.execPath, [
    CLI,
    "serve",
    join(folder, "policy.yaml"),
    "--port",
    "0",
    "--json",
    ...state,
    ...upstreams,
  ]);
  try {
    const { url } = JSON.parse(await once(gateway.stdout, "data"));
    const token = execFileSync(process.execPath, [CLI, "token", ...state, "--role", "agent", "--sub", "bench"]);
    const headers = { authorization: `Bearer ${String(token).trim()}` };
    const at = (address, requestInit) =>
      connected(new StreamableHTTPClientTransport(new URL(address), { requestInit, fetch: fetchUnaborted }));
    const clients = [
      await at(server.url),
      await at(`${url}/mcp`, { headers }),
      await at(`${url}/mcp/shop`, { headers }),
    ];
    const posting = (address, body, headers) => async () => {
      const response = await fetch(address, { method: "POST", body, headers });
      if (!response.ok) throw new Error(await response.text());
      await response.text();
    };
    const [direct, guarded] = clients.map((client) => calling(client, "echo", () => ({ message: "hello" })));
    const paths = {
      "/mcp to an MCP server": [direct, guarded],
      "/mcp to an HTTP tool": [posting(shopUrl, "{}"), calling(clients[2], "get_order", () => ({}))],
      "/v1/tools to an MCP server": [direct, posting(`${url}/v1/tools/echo`, '{"message":"hello"}', headers)],
    };
    const rows = [];
    for (const [name, calls] of Object.entries(paths)) rows.push([`gateway: ${name}`, ...(await latencies(calls))]);
    await Promise.all(clients.map((client) => client.close()));
    return rows;
  } finally {
    gateway.kill();
    await Promise.all([once(gateway, "exit"), server.stop()]);
    shop.close().closeAllConnections();
  }
}

/** @returns {Promise<import("./support/targets.mjs").Row[]>} */
export async function measure() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "remit-bench-")));
  writeFileSync(join(folder, "policy.yaml"), POLICY);
  const rows = [...(await overStdio(folder)), ...(await throughGateway(folder))];
  rmSync(folder, { recursive: true });
  printTable(
    ["Path", "Direct, µs", "Through Remit, µs", "Added, µs", "Ratio"],
    rows.map(([name, direct, guarded]) => [name, direct, guarded, guarded - direct, guarded / direct]),
  );
  return rows
    .filter(([name]) => name.includes("read a file"))
    .map(([name, direct, guarded]) => atMost(name, guarded / direct, 2.5, "x the direct call"));
}

await runAsScript(import.meta.url, measure);
