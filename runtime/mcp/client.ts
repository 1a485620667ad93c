// Remit as a client in its own right: to list a server's tools, and to run a tool that no MCP client asked for.

import type { Answer, Exchange, Link, Message, Received, Silence } from "./link.js";
import { itemsOf, type Members, membersOf } from "./pieces.js";
import { ErrorCode, HANDSHAKE_VERSIONS, IMPLEMENTATION, Meta, STATELESS_VERSION } from "./protocol.js";

const MOST_PAGES = 1000;
const LONGEST_ERROR_QUOTED = 300;

const STATELESS_META = JSON.stringify({
  [Meta.version]: STATELESS_VERSION,
  [Meta.client]: IMPLEMENTATION,
  [Meta.capabilities]: {},
});

/** The server could not be brought to the point of calling a tool. */
export class ClientError extends Error {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

export class Client {
  /** `version` is the one that the link is known to speak. */
  constructor(
    private readonly link: Link,
    private readonly newId: () => string,
    public version?: string,
  ) {}

  /**
   * Finds the server's era, and opens a session if it has them. The handshake goes first: a newer server refuses it
   * with an error, where an older one may meet `server/discover` with silence.
   */
  async open(): Promise<void> {
    const greeting = { protocolVersion: HANDSHAKE_VERSIONS[0], capabilities: {}, clientInfo: IMPLEMENTATION };
    const opening = answerIn(await this.ask("initialize", membersOf(JSON.stringify(greeting))));
    if (opening.key === "result") {
      this.version = /^[\w.-]+$/.exec(String(opening.data.protocolVersion ?? ""))?.[0] ?? HANDSHAKE_VERSIONS[0];
      await this.link.send({ method: "notifications/initialized" }, { version: this.version });
      return;
    }
    this.version = STATELESS_VERSION;
    const discovery = answerIn(await this.ask("server/discover", new Map()));
    if (discovery.key === "result") return;
    throw new ClientError(
      `The MCP server refused initialize (${messageOf(opening)}) and server/discover (${messageOf(discovery)}).`,
    );
  }

  ask(method: string, params: Members, mirrored?: Record<string, string>): Promise<Exchange> {
    const { version } = this;
    const sent = version === STATELESS_VERSION ? new Map(params).set("_meta", STATELESS_META) : params;
    return this.link.send({ id: this.newId(), method, params: sent }, { version, mirrored });
  }

  /** Each tool's definition, as JSON text. */
  async *tools(): AsyncGenerator<string> {
    const params: Members = new Map();
    for (let pages = 0; pages < MOST_PAGES; pages++) {
      const page = answerIn(await this.ask("tools/list", params));
      if (page.key === "error") throw new ClientError(`The MCP server refused tools/list (${messageOf(page)}).`);
      if (!Array.isArray(page.data.tools)) throw new ClientError("The MCP server's tools/list holds no list of tools.");
      yield* itemsOf(membersOf(page.text).get("tools"));
      if (!page.data.nextCursor) return;
      params.set("cursor", JSON.stringify(page.data.nextCursor));
    }
    throw new ClientError(`The MCP server's list of tools goes on past ${MOST_PAGES} pages.`);
  }
}

/** Answers a server's own requests as a client with no capabilities, since they may hold up its response. */
export function answerOwnRequest(link: Link, received: Received, version?: string): void {
  if (received.kind !== "request") return;
  const refusal = JSON.stringify({ code: ErrorCode.methodNotFound, message: "Method not found" });
  const response: Message = received.method === "ping" ? { result: "{}" } : { error: refusal };
  void link.send({ id: received.id, ...response }, { version });
}

function answerIn(exchange: Exchange): Answer {
  if (exchange.kind === "answer") return exchange;
  const { reason, status } = exchange as Silence;
  throw new ClientError(reason, status);
}

function messageOf({ data }: Answer): string {
  return String(data.message ?? "no reason given").slice(0, LONGEST_ERROR_QUOTED);
}
