// An MCP server over Streamable HTTP, which answers each POST with JSON or with an event stream.

import { createParser } from "eventsource-parser";
import { type DataMap, mapOf, parseJson } from "../../compiler/draft/data.js";
import { Failure } from "../support/failure.js";
import { answerTo, MAX_RECEIVED_BYTES, TOO_MUCH, type Transport } from "./transport.js";

const FAREWELL_MS = 2000;

/** Messages name only the address's origin, since the rest may hold a secret. */
export function httpTransport(url: URL, ownHeaders: Headers, signal: AbortSignal): Transport {
  const headers = new Headers(ownHeaders);
  headers.set("Content-Type", "application/json");
  headers.set("Accept", "application/json, text/event-stream");
  let receivedBytes = 0;

  async function post(message: DataMap): Promise<Response> {
    if (message.method) headers.set("Mcp-Method", `${message.method}`);
    else headers.delete("Mcp-Method");
    // A redirect would take the user's credentials with it.
    const response = await fetch(url, {
      method: "POST",
      headers,
      body: JSON.stringify(message),
      redirect: "manual",
      signal,
    });
    const session = response.headers.get("Mcp-Session-Id");
    if (session) headers.set("Mcp-Session-Id", session);
    return response;
  }

  async function* textsIn(response: Response): AsyncGenerator<string> {
    const isStream = /^text\/event-stream/i.test(response.headers.get("Content-Type") ?? "");
    const texts: string[] = [];
    const events = createParser({ onEvent: ({ data }) => data && texts.push(data) });
    const decoder = new TextDecoder();
    for await (const chunk of response.body ?? []) {
      receivedBytes += chunk.length;
      if (receivedBytes > MAX_RECEIVED_BYTES) throw new Failure(TOO_MUCH);
      const text = decoder.decode(chunk, { stream: true });
      if (isStream) events.feed(text);
      else texts.push(text);
      if (isStream) yield* texts.splice(0);
    }
    if (/^application\/json/i.test(response.headers.get("Content-Type") ?? "")) yield texts.join("");
  }

  async function exchange(message: DataMap): Promise<DataMap | undefined> {
    const response = await post(message);
    const { status } = response;
    if (message.id === undefined || !message.method) return void (await response.body?.cancel());
    // A server refuses the other era's opening with 400 and a JSON-RPC error.
    for await (const text of response.ok || status === 400 ? textsIn(response) : []) {
      const received = mapOf(parseJson(text));
      if (received.method && received.id !== undefined) await exchange(answerTo(received));
      else if (received.error || received.id === message.id) return received;
    }
    if (!response.bodyUsed) await response.body?.cancel();
    throw new Failure(
      `${url.origin} answered ${message.method} with HTTP ${status}, and no MCP response`,
      helpFor(status),
    );
  }

  return {
    async send(message, version) {
      if (version) headers.set("MCP-Protocol-Version", version);
      try {
        return await exchange(message);
      } catch (error) {
        if (error instanceof Failure) throw error;
        if (error instanceof SyntaxError) throw new Failure(`${url.origin} sent something that is not JSON`);
        const { cause, message: summary } = error as Error & { cause?: NodeJS.ErrnoException };
        throw new Failure(`cannot reach ${url.origin}: ${cause?.code ?? cause?.message ?? summary}`);
      }
    },
    async close() {
      if (!headers.has("Mcp-Session-Id")) return;
      // The session expires by itself, so a failure to end it is no failure of the command.
      const request = {
        method: "DELETE",
        headers,
        redirect: "manual",
        signal: AbortSignal.timeout(FAREWELL_MS),
      } as const;
      await fetch(url, request).then(
        (response) => response.body?.cancel(),
        () => {},
      );
    },
  };
}

function helpFor(status: number): string {
  if (status === 401 || status === 403) return 'give a credential with --header "Authorization: Bearer …"';
  if (status >= 300 && status < 400) return "redirects are not followed, so give the final address";
  return "give the address of its Streamable HTTP endpoint, which often ends in /mcp";
}
