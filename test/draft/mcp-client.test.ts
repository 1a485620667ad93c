import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { listTools } from "../../cli/mcp-client/index.js";
import { folderWith } from "../support/cli.js";
import { handshakeServer, NAMES, statelessServer } from "./servers.mjs";

const NODE = JSON.stringify(process.execPath);

async function namesAt(server, { headers, timeoutMs = 60_000 } = {}) {
  return (await listTools(server, new Headers(headers), timeoutMs)).map(({ name }) => name);
}

async function serve(handler) {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

test.each(["handshake", "stateless"])("lists a %s server over stdio", async (era) => {
  expect(await namesAt(`${NODE} test/draft/servers.mjs ${era}`)).toEqual(NAMES);
});

test.each([false, true])("lists a handshake server over HTTP, and ends its session (JSON: %s)", async (isJson) => {
  const closed = [];
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: () => "s1",
    enableJsonResponse: isJson,
    onsessionclosed: (id) => closed.push(id),
  });
  await handshakeServer({ pings: !isJson }).connect(transport);
  expect(await namesAt(await serve((request, response) => transport.handleRequest(request, response)))).toEqual(NAMES);
  expect(closed).toEqual(["s1"]);
});

test.each(["reject", undefined])(
  "lists a stateless server over HTTP, with a credential (legacy: %s)",
  async (legacy) => {
    const handle = toNodeHandler(createMcpHandler(statelessServer, { legacy }));
    const url = await serve((request, response) =>
      request.headers.authorization === "Bearer key" ? handle(request, response) : response.writeHead(401).end(),
    );
    expect(await namesAt(url, { headers: { Authorization: "Bearer key" } })).toEqual(NAMES);
    await expect(namesAt(`${url}?secret=1`)).rejects.toMatchObject({
      message: "the MCP server answered with HTTP 401, and no MCP response",
      help: expect.stringContaining("--header"),
    });
  },
);

test("follows no redirect", async () => {
  const paths = [];
  const url = await serve((request, response) => {
    paths.push(request.url);
    response.writeHead(307, { Location: "/elsewhere" }).end();
  });
  await expect(namesAt(url)).rejects.toThrow("HTTP 307");
  expect(paths).toEqual(["/mcp"]);
});

test.each([
  ["a web page", (response) => response.writeHead(200, { "Content-Type": "text/html" }).end("<p>"), "no MCP response"],
  [
    "broken JSON",
    (response) => response.writeHead(200, { "Content-Type": "application/json" }).end("{"),
    "no MCP response",
  ],
  ["a dropped connection", (response) => response.destroy(), "connection to the MCP server failed"],
])("%s is an error", async (_, answer, message) => {
  await expect(namesAt(await serve((_request, response) => answer(response)))).rejects.toThrow(message);
});

test("a stream that stalls is an error, not a hang", async () => {
  const url = await serve((_, response) =>
    response.writeHead(200, { "Content-Type": "text/event-stream" }).write(":\n"),
  );
  await expect(namesAt(url, { timeoutMs: 200 })).rejects.toThrow("did not list its tools in 0.2 s");
});

test("a server that dies is an error, with its last words", async () => {
  await expect(namesAt("echo no token >&2; exit 3")).rejects.toMatchObject({
    message: "the MCP server ended (status 3)",
    help: "it said: no token",
  });
});

test("a server that never answers is ended, even if it ignores the request to end", async () => {
  const file = join(folderWith(), "pid");
  await expect(namesAt(`trap "" TERM; echo $$ > ${file}; sleep 60`, { timeoutMs: 200 })).rejects.toThrow(
    "did not list",
  );
  await expect.poll(() => isRunning(Number(readFileSync(file, "utf8")))).toBe(false);
});

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
