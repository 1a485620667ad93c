// Lists the tools of a live MCP server, of either protocol era. It never calls one.

import { type DataMap, isMap, mapOf, textOf } from "../../compiler/draft/data.js";
import manifest from "../../package.json" with { type: "json" };
import { Failure, UsageError } from "../support/failure.js";
import { printable } from "../support/text.js";
import { httpTransport } from "./http.js";
import { stdioTransport } from "./stdio.js";
import type { Transport } from "./transport.js";

const HANDSHAKE_VERSION = "2025-11-25";
const STATELESS_VERSION = "2026-07-28";
const CLIENT = { name: "remit", version: manifest.version };
const MAX_PAGES = 1000;

/** `server` is a URL, or else a command. */
export async function listTools(server: string, headers: Headers, timeoutMs: number): Promise<unknown[]> {
  const deadline = new AbortController();
  const transport = /^https?:\/\//i.test(server)
    ? httpTransport(addressOf(server), headers, deadline.signal)
    : stdioTransport(server, deadline.signal);
  const late = new Failure(
    `the MCP server did not list its tools in ${timeoutMs / 1000} s`,
    "--timeout gives it longer",
  );
  const timer = setTimeout(() => deadline.abort(late), timeoutMs);
  try {
    return await readPages(await open(transport));
  } finally {
    clearTimeout(timer);
    await transport.close();
  }
}

function addressOf(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url) throw new UsageError("the address after --mcp is not a valid URL");
  if (url.username || url.password) throw new UsageError("the address holds a credential", "give it with --header");
  return url;
}

type Ask = (method: string, params: DataMap) => Promise<DataMap>;

/** The handshake goes first: a newer server refuses it with an error, where an older one may meet `server/discover` with silence. */
async function open(transport: Transport): Promise<Ask> {
  let id = 0;
  const send = async (method: string, params: DataMap, version?: string) =>
    mapOf(await transport.send({ jsonrpc: "2.0", id: ++id, method, params }, version));

  const opening = await send("initialize", {
    protocolVersion: HANDSHAKE_VERSION,
    capabilities: {},
    clientInfo: CLIENT,
  });
  if (isMap(opening.result)) {
    const version = /^[\w.-]+$/.exec(textOf(opening.result.protocolVersion))?.[0] ?? HANDSHAKE_VERSION;
    await transport.send({ jsonrpc: "2.0", method: "notifications/initialized" }, version);
    return async (method, params) => resultOf(method, await send(method, params, version));
  }
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": STATELESS_VERSION,
    "io.modelcontextprotocol/clientInfo": CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const discovery = await send("server/discover", { _meta }, STATELESS_VERSION);
  if (!isMap(discovery.result)) {
    throw new Failure(
      `the MCP server refused initialize (${errorIn(opening)}) and server/discover (${errorIn(discovery)})`,
    );
  }
  return async (method, params) => resultOf(method, await send(method, { ...params, _meta }, STATELESS_VERSION));
}

async function readPages(ask: Ask): Promise<unknown[]> {
  const pages: unknown[][] = [];
  let cursor: unknown;
  do {
    if (pages.length === MAX_PAGES) throw new Failure(`the MCP server's list of tools goes on past ${MAX_PAGES} pages`);
    const { tools, nextCursor } = await ask("tools/list", { cursor });
    if (!Array.isArray(tools)) throw new Failure("the MCP server's answer to tools/list holds no list of tools");
    pages.push(tools);
    cursor = nextCursor;
  } while (cursor);
  return pages.flat();
}

function resultOf(method: string, response: DataMap): DataMap {
  if (isMap(response.result)) return response.result;
  throw new Failure(`the MCP server refused ${method}: ${errorIn(response)}`);
}

function errorIn({ error }: DataMap): string {
  return printable(textOf(mapOf(error).message ?? error).slice(0, 300)) || "no reason given";
}
