// The call's side of an approval: asking for one, and spending it.

import type { Decision } from "../../decision.js";
import type { RuleInfo } from "../../policy-info.js";
import { type Attempt, identityOf, partsOf } from "../call/attempt.js";
import { type Refusal, refusal } from "../calls.js";
import { keyedHash } from "../crypto.js";
import { newId } from "../names.js";
import type { Session } from "../session/session.js";
import type { CallEvent } from "../trace/records.js";
import { addVote } from "./answers.js";
import { isSamePerson, neededText } from "./quorum.js";
import { type Approval, addApproval, closeApproval, countOpenApprovals, openApproval } from "./store.js";

/** Keeps a looping agent from burying the inbox. */
const MOST_OPEN_APPROVALS = 200;

/** Leave for a call to run. */
export interface Consent {
  /** As the caller is told it. */
  decision: Decision;
  approval?: Approval;
}

/** Inside the admitting transaction. `rules` are the escalating rules that are now true or unknown. */
export function consentFor(attempt: Attempt, decision: Decision, rules: RuleInfo[]): Consent | Refusal {
  const { session, policy, request, hashKey } = attempt;
  const args = policy.inspect(partsOf(attempt), (call) => call.canonicalArgs());
  const binding = keyedHash(hashKey, "approval", session.name, session.state.epoch, request.tool, args);
  let approval = openApproval(session, binding);
  if (approval?.rejection) {
    const { note } = approval.rejection;
    return refusal("rejected", `A reviewer rejected this call${note ? `: ${note}` : "."}`, {
      rule: decision.rule,
      approval: approval.id,
    });
  }
  if (approval && !stillCovers(approval, rules, requestersOf(attempt))) {
    closeApproval(session, approval, "superseded");
    approval = undefined;
  }
  if (!approval) {
    if (request.hostAsksUser && rules.every(({ approvers }) => typeof approvers !== "object")) return { decision };
    if (countOpenApprovals(session) >= MOST_OPEN_APPROVALS) {
      return refusal("limit_exceeded", `This session already has ${MOST_OPEN_APPROVALS} calls before reviewers.`);
    }
    approval = ask(attempt, decision, rules, binding);
  }
  const wantsUser =
    approval.rules.some(({ approvers }) => approvers === "user") && !approval.votes.some(({ as }) => as === "user");
  if (request.confirmedBy && wantsUser) {
    addVote(session, approval, { by: request.confirmedBy, as: "user", groups: [], time: session.now }, "approve");
  }
  if (approval.status === "approved") {
    const reason = `Approved by ${approval.votes.map(({ by }) => by).join(" and ")}.`;
    return { decision: { action: "allow", rule: decision.rule, code: "matched", reason }, approval };
  }
  const reason = `${decision.reason} It needs ${neededText(approval.rules)}. Repeat the same call once that is given.`;
  return { ...decision, action: "escalate", code: "approval_required", reason, approval: approval.id };
}

export function spendConsent(session: Session, { approval }: Consent): Pick<CallEvent, "approval" | "approvedBy"> {
  if (!approval) return {};
  closeApproval(session, approval, "spent");
  return { approval: approval.id, approvedBy: approval.votes.map(({ by }) => by) };
}

function requestersOf({ request: { caller } }: Attempt): string[] {
  return [caller.agent, caller.principal ?? caller.agent];
}

/** Reviewers answer the rules that they are shown. A rule that is new or has changed needs a new answer. */
function stillCovers(approval: Approval, rules: RuleInfo[], requesters: string[]): boolean {
  const isOwn = approval.votes.some(
    ({ by, as }) => as === "reviewer" && requesters.some((name) => isSamePerson(name, by)),
  );
  return !isOwn && rules.every(({ hash }) => approval.rules.some((shown) => shown.hash === hash));
}

function ask(attempt: Attempt, { rule, reason }: Decision, rules: RuleInfo[], binding: string): Approval {
  const { session, request, context, facts } = attempt;
  const approval: Approval = {
    id: newId(session.host, "approval", session.name),
    status: "pending",
    agent: request.caller.agent,
    session: request.caller.session,
    tool: request.tool,
    rule,
    reason,
    rules: rules.map(({ id, hash, approvers }) => ({ id, hash, approvers })),
    votes: [],
    correlation: identityOf(attempt).correlation,
    chosenCorrelation: request.correlation,
    requested: session.now,
    expires: session.now + session.host.settings.approvalMs,
    binding,
    requesters: requestersOf(attempt),
  };
  addApproval(session, approval, { args: request.args, context, facts });
  return approval;
}
