// Puts MCP servers of the official packages on loopback.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import {
  createMcpHandler,
  isLegacyRequest,
  localhostAllowedOrigins,
  originValidationResponse,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";

/** `makeServer` gives a server for each session, and with `stateless`, for each request of the newer era too, or "only". */
export async function serve(makeServer, { stateless = false } = {}) {
  const sessions = new Map();
  const handler = stateless ? createMcpHandler(() => makeServer(handler.notify), { legacy: "reject" }) : undefined;

  async function fetch(request) {
    const refusal = originValidationResponse(request, localhostAllowedOrigins());
    if (refusal) return refusal;
    if (stateless === "only" || (handler && !(await isLegacyRequest(request)))) return handler.fetch(request);
    const id = request.headers.get("mcp-session-id");
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      async onsessioninitialized(id) {
        sessions.set(id, transport);
        await makeServer().connect(transport);
      },
      onsessionclosed: (id) => sessions.delete(id),
    });
    return transport.handleRequest(request);
  }

  const server = createServer(toNodeHandler({ fetch }));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/mcp`,
    sessions,
    notify: handler?.notify,
    async stop() {
      await Promise.all([handler?.close(), ...Array.from(sessions.values(), (transport) => transport.close())]);
      server.close().closeAllConnections();
    },
  };
}

/** A server for `serve` that is a Node program on stdio. */
export function bridged(args) {
  return {
    async connect(front) {
      const back = new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" });
      Object.assign(front, { onmessage: (message) => back.send(message), onclose: () => back.close() });
      back.onmessage = (message) => front.send(message).catch(() => {});
      await back.start();
    },
  };
}
