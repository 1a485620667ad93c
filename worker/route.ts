import type { Context, Hono } from "hono";
import type { Credential } from "./credentials.js";
import type { Gateway } from "./gateway.js";

export type App = Hono<{ Bindings: object }>;

/** A request whose credential is valid. The route checks its role. */
export interface Visit {
  request: Request;
  gateway: Gateway;
  credential: Credential;
  context: Context;
}

export interface Route {
  methods: string[];
  /** In Hono's syntax. */
  path: string;
  /** May throw a `Problem` or an `OperationError`. */
  handle(visit: Visit): Promise<Response>;
}

/** A client's TCP reset cancels whatever the Worker has not asked to finish. */
export function toTheEnd<Result>({ context }: Visit, work: Promise<Result>): Promise<Result> {
  context.executionCtx.waitUntil(work.catch(() => {}));
  return work;
}
