import type { DataMap } from "../../compiler/draft/data.js";

/** Carries JSON-RPC messages to one MCP server. */
export interface Transport {
  /** Gives the server's response to a request, and nothing for a notification. `version` is the protocol's, once known. */
  send(message: DataMap, version?: string): Promise<DataMap | undefined>;
  close(): Promise<void>;
}

/** Bounds all that a server may send on one connection. */
export const MAX_RECEIVED_BYTES = 64 * 1024 * 1024;
export const TOO_MUCH = `the MCP server sent more than ${MAX_RECEIVED_BYTES / 1024 / 1024} MiB`;

/** The answer of a client with no capabilities to a server's own request, which may hold up its response. */
export function answerTo({ id, method }: DataMap): DataMap {
  return {
    jsonrpc: "2.0",
    id,
    ...(method === "ping" ? { result: {} } : { error: { code: -32601, message: "Method not found" } }),
  };
}
