import type { DurableObjectNamespace } from "@cloudflare/workers-types";
import type { Address, Transport } from "../runtime/guard/ports.js";
import { OBJECTS } from "./bindings.js";

/** Messages travel as JSON text, which workerd carries in two thirds of the time that it takes for objects. */
export interface Receiver {
  receive(name: string, message: string): Promise<string>;
}

export function objectTransport(environment: object): Transport {
  const namespaces = environment as Record<string, DurableObjectNamespace | undefined>;
  // A stub belongs to one request, and is broken once it has thrown, so each message gets its own.
  const stub = ({ kind, name }: Address): Receiver => {
    const namespace = namespaces[OBJECTS[kind].binding];
    if (!namespace) throw new Error(`The Worker has no Durable Object binding ${OBJECTS[kind].binding}.`);
    return namespace.getByName(name) as unknown as Receiver;
  };
  return { send: async (to, message) => JSON.parse(await stub(to).receive(to.name, JSON.stringify(message))) };
}
