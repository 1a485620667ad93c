// Reviewers answer as they did, where they would still have been asked. Nobody answers a question that was never put.

import { isSatisfied, neededText } from "../../runtime/guard/approvals/quorum.js";
import { refusal } from "../../runtime/guard/calls.js";
import type { ApprovalEvent } from "../../runtime/guard/trace/records.js";
import type { Vote } from "../../runtime/guard/views.js";
import type { Reading } from "./reading.js";
import type { Outcome, RecordedCall } from "./recorded.js";

interface Approval {
  votes: Vote[];
  expires: number;
  isRejected?: boolean;
  /** The tool and arguments that it is for, or `null` if the call that asked for it would not have. */
  binding?: string | null;
}

/** One session's. One that was spent stays open until the replay spends it too. */
export class Approvals {
  private readonly open = new Map<string, Approval>();

  notice({ id, status, expires, vote }: ApprovalEvent): void {
    const approval = this.open.get(id) ?? { votes: [], expires };
    if (vote?.answer === "approve") approval.votes.push(vote);
    if (vote?.answer === "reject") approval.isRejected = true;
    if (status === "expired" || status === "superseded") this.open.delete(id);
    else this.open.set(id, approval);
  }

  /** The refusal, if the rules ask for a person who has not agreed. */
  refusalOf(call: RecordedCall, { decision, escalations, binding }: Reading): Outcome | undefined {
    const { event, outcome } = call;
    if (decision.action !== "escalate") return undefined;
    const wasInboxFull = outcome.code === "limit_exceeded" && outcome.rule === null;
    if (outcome.code === "rejected" || wasInboxFull) return outcome;
    const approvals = this.covering(call, binding).map(([, approval]) => approval);
    if (approvals.some(({ isRejected }) => isRejected)) {
      return refusal("rejected", "A reviewer rejected this call.", { rule: decision.rule });
    }
    const wasAskedByHost = event.verdict === "admitted" && event.decision?.action === "escalate" && !event.approval;
    const hasConsent = event.earned
      ? escalations.every(({ earn }) => earn)
      : wasAskedByHost
        ? escalations.every(({ approvers }) => typeof approvers !== "object")
        : approvals.some(({ votes }) => votes.length > 0 && isSatisfied(escalations, votes));
    if (hasConsent) return undefined;
    return {
      ...decision,
      code: "approval_required",
      reason: `${decision.reason} It needs ${neededText(escalations)}.`,
    };
  }

  /** `action` is what the call would have got. */
  follow(call: RecordedCall, { binding }: Reading, action: Outcome["action"]): void {
    const asked = this.open.get(call.event.refusal?.approval ?? "");
    if (asked && !asked.binding) asked.binding = action === "escalate" ? binding : null;
    const spent = call.event.approval;
    if (spent && this.open.get(spent)?.binding === null) this.open.delete(spent);
    if (action === "allow") for (const [id] of this.covering(call, binding)) this.open.delete(id);
  }

  /** A user's confirmation comes with its call, so no earlier call has asked for it. */
  private covering({ event }: RecordedCall, binding: string): [string, Approval][] {
    for (const [id, { expires }] of this.open) if (expires <= event.time) this.open.delete(id);
    return [...this.open].filter(([id, approval]) =>
      approval.binding === undefined ? id === event.approval : approval.binding === binding,
    );
  }
}
