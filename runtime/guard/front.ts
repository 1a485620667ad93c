// The way into the guard for agents and hosts. It routes each request to its session, and never rejects.
// Reviewers and operators come in by operations/.

import type { Decision, JsonSource } from "../decision.js";
import type { Policy } from "../policy.js";
import {
  type Admission,
  type AdmitRequest,
  type Caller,
  type CallOutcome,
  type CallRequest,
  type NoteOutcome,
  type NoteRequest,
  type PlanOutcome,
  type PlanRequest,
  type Refusal,
  type Refused,
  refusal,
  type SettleRequest,
} from "./calls.js";
import { contextAt, jsonFault, namingFault, steadyContext } from "./context.js";
import { objectOf } from "./json.js";
import { type Remote, type SessionMessages, toSession } from "./messages.js";
import { sessionName } from "./names.js";
import type { Host } from "./ports.js";
import { leasedTerms, policyUnder, renewTerms } from "./terms.js";

/** Judges a call and, if it may run, runs it. */
export function call(host: Host, request: CallRequest): Promise<CallOutcome> {
  return route(host, request, (send) => send("call", request));
}

/** Judges a call and holds what it needs, for a host that runs the tool itself. */
export function admit(host: Host, request: AdmitRequest): Promise<Admission> {
  return route(host, request, (send) => send("admit", request));
}

export function settle(host: Host, request: SettleRequest): Promise<CallOutcome> {
  return route(host, request, (send) => send("settle", request));
}

/** Adds reasoning, prompts, retrieved context and usage to the session's trace. */
export function note(host: Host, request: NoteRequest): Promise<NoteOutcome> {
  return route(host, request, (send) => send("note", request));
}

export function plan(host: Host, request: PlanRequest): Promise<PlanOutcome> {
  return route(host, request, (send) => send("plan", request));
}

/** Rejects if there is none. */
export async function activePolicy(host: Host): Promise<Policy> {
  return policyUnder(host, leasedTerms(host) ?? (await renewTerms(host)));
}

/**
 * What the active policy's rules say of a call given as JSON. It runs nothing and keeps nothing, so the call may
 * bring its own `facts`, `history` and further `context`. The caller's own context still wins.
 */
export async function decide(host: Host, caller: Caller, call: JsonSource): Promise<Decision | Refusal> {
  try {
    const policy = await activePolicy(host);
    try {
      return decideAs(policy, caller, call, host.clock.now());
    } catch (error) {
      return jsonFault(error, "The call cannot be read.");
    }
  } catch (error) {
    return refusal("unavailable", `The guard cannot decide now. ${(error as Error).message}`);
  }
}

function decideAs(policy: Policy, caller: Caller, call: JsonSource, now: number): Decision | Refusal {
  const { json } = policy;
  const parts = json.members(call);
  // The kernel knows best what is wrong with a call's shape.
  const unamended = policy.evaluate(call);
  if (unamended.code === "invalid_call" || unamended.code === "too_large") return unamended;
  const part = (name: string): string | undefined => (parts.get(name) === "null" ? undefined : parts.get(name));
  const members = new Map([...json.members(part("context") ?? "{}"), ...json.members(caller.context ?? "{}")]);
  const steady = steadyContext(json, { ...caller, context: objectOf(members) });
  if (typeof steady !== "string") return steady;
  const tool: string = JSON.parse(parts.get("tool") ?? "");
  const context = contextAt(steady, now);
  const amended = { tool, args: part("args"), context, facts: part("facts"), history: part("history") };
  return policy.inspect(amended, (open) => open.decide());
}

async function route<Outcome>(
  host: Host,
  request: { caller: Caller; correlation?: string },
  ask: (send: Remote<SessionMessages>) => Promise<Outcome>,
): Promise<Outcome | Refused> {
  const fault = namingFault(request);
  if (fault) return { kind: "refused", id: "", correlation: "", refusal: fault };
  try {
    return await ask(toSession(host.transport, sessionName(request.caller)));
  } catch (error) {
    const reason = `The guard did not answer, so this may or may not have taken effect: ${(error as Error).message}`;
    return { kind: "refused", id: "", correlation: request.correlation ?? "", refusal: refusal("unavailable", reason) };
  }
}
