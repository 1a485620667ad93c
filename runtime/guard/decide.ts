// Questions to the active policy that need no session.

import type { Decision, JsonSource } from "../decision.js";
import type { Policy } from "../policy.js";
import { type Caller, type Refusal, refusal } from "./calls.js";
import { jsonFault, steadyContext } from "./context.js";
import { objectOf } from "./json.js";
import type { Host } from "./ports.js";
import { leasedTerms, policyUnder, renewTerms } from "./terms.js";

/** A gateway passes one `Caller` for all of a credential's requests, and reading it costs as much as a decision. */
const ownContexts = new WeakMap<Readonly<Caller>, Map<string, string>>();

/** Rejects if there is none. */
export async function activePolicy(host: Host): Promise<Policy> {
  return policyUnder(host, leasedTerms(host) ?? (await renewTerms(host)));
}

/**
 * What the active policy's rules say of a call given as JSON. It runs nothing and keeps nothing, so the call may
 * bring its own `facts`, `history` and further `context`. The caller's own context still wins.
 */
export async function decide(host: Host, caller: Readonly<Caller>, call: JsonSource): Promise<Decision | Refusal> {
  try {
    const policy = await activePolicy(host);
    let own = ownContexts.get(caller);
    if (!own) {
      const steady = steadyContext(policy.json, caller);
      if (typeof steady !== "string") return steady;
      own = policy.json.members(steady);
      ownContexts.set(caller, own);
    }
    return decideWith(policy, call, own, host.clock.now());
  } catch (error) {
    return refusal("unavailable", `The guard cannot decide now. ${(error as Error).message}`);
  }
}

function decideWith(policy: Policy, call: JsonSource, own: Map<string, string>, now: number): Decision | Refusal {
  const { json } = policy;
  try {
    const parts = json.members(call);
    const given = parts.get("context") ?? "null";
    const context = given === "null" ? new Map<string, string>() : json.members(given);
    for (const [name, value] of own) context.set(name, value);
    context.set("now", `"${new Date(now).toISOString()}"`);
    return policy.evaluate(objectOf(parts.set("context", objectOf(context))));
  } catch (error) {
    // The kernel knows best what is wrong with a call's shape, but may not allow it without the caller's context.
    const unamended = policy.evaluate(call);
    const isFault = unamended.code === "invalid_call" || unamended.code === "too_large";
    return isFault ? unamended : jsonFault(error, "The call cannot be read.");
  }
}
