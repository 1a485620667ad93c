// The response to one HTTP request. It is held back until there is an event or an answer, so that it can have the
// server's own status.

import { responseText } from "../link.js";
import type { Outcome } from "../proxy.js";
import { EventWriter, eventText } from "./events.js";
import { SESSION_HEADER } from "./headers.js";

const STREAM_HEADERS = { "content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no" };

export class Responder {
  /** The MCP session's id, for the client. */
  session: string | undefined;
  /** Send the answer as an event, as the server did, even if it is the only one. */
  asEvent = false;
  onGone = (): void => {};
  private respond!: (response: Response) => void;
  private reject!: (error: unknown) => void;
  private events: EventWriter | undefined;

  readonly response = new Promise<Response>((resolve, reject) => {
    [this.respond, this.reject] = [resolve, reject];
  });

  /** Starts the stream, if this is its first use. */
  stream(session: string | undefined): EventWriter {
    if (this.events) return this.events;
    this.session = session;
    this.events = new EventWriter(() => this.onGone());
    this.respond(new Response(this.events.body, { headers: this.headersWith(STREAM_HEADERS) }));
    return this.events;
  }

  readonly finish = (outcome: Outcome): void => {
    if (this.events) {
      if (outcome.kind === "answer" && outcome.id !== undefined) this.events.message(responseText(outcome.id, outcome));
      this.events.close();
    } else if (outcome.kind === "accepted") this.respond(new Response(null, { status: 202 }));
    else if (this.asEvent) {
      const event = eventText(responseText(outcome.id, outcome));
      this.respond(new Response(event, { headers: this.headersWith(STREAM_HEADERS) }));
    } else {
      const headers = this.headersWith({ "content-type": "application/json" });
      if (outcome.status === 405) headers.allow = "POST";
      this.respond(new Response(responseText(outcome.id, outcome), { status: outcome.status, headers }));
    }
  };

  readonly fail = (error: unknown): void => {
    this.events?.close();
    this.reject(error);
  };

  private headersWith(headers: Record<string, string>): Record<string, string> {
    return { ...headers, ...(this.session && { [SESSION_HEADER]: this.session }) };
  }
}
