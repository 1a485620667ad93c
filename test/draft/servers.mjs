// MCP servers of both eras, from the official packages. Run as a program, it serves the named one over stdio.

import { pathToFileURL } from "node:url";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { EmptyResultSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

export const NAMES = ["get_order", "cancel_order"];
const INFO = { name: "shop", version: "1.0.0" };

/** Lists its tools on three pages, of which one is empty, and pings the client before each. */
export function handshakeServer({ pings = true } = {}) {
  const server = new Server(INFO, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, async ({ params }, { sendRequest }) => {
    if (pings) await sendRequest({ method: "ping" }, EmptyResultSchema);
    const page = Number(params?.cursor ?? 0);
    const tools = [[NAMES[0]], [], [NAMES[1]]][page].map((name) => ({ name, inputSchema: { type: "object" } }));
    return { tools, nextCursor: page < 2 ? `${page + 1}` : undefined };
  });
  return server;
}

export function statelessServer() {
  const server = new McpServer(INFO);
  for (const name of NAMES) server.registerTool(name, {}, () => ({ content: [] }));
  return server;
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  console.log("A banner, which is no message.");
  if (process.argv[2] === "handshake") await handshakeServer().connect(new StdioServerTransport());
  else serveStdio(statelessServer, { legacy: "reject" });
}
